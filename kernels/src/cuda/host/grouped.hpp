#pragma once

#include <span>

#include <kinplace/kernels/gemm.hpp>

#include "cuda/host/workspace.hpp"

namespace kinplace::detail::cuda {

/// Backend::gemm. Small products travel and run together, in batches.
template <class T>
void multiply_grouped(Workspace& workspace, std::span<const Product<T>> products, GemmMode mode);

}  // namespace kinplace::detail::cuda
