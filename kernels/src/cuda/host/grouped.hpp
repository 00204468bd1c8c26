#pragma once

#include <span>

#include <kinplace/kernels/gemm.hpp>

#include "cuda/host/workspace.hpp"

namespace kinplace::detail::cuda {

/// Implements Backend::gemm. Small products are copied and run together, in batches.
template <class T>
void multiply_grouped(Workspace& workspace, std::span<const Product<T>> products, GemmMode mode);

}  // namespace kinplace::detail::cuda
