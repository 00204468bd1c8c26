#pragma once

#include <memory>
#include <mutex>

#include "cuda/host/workspace.hpp"
#include "kernels/lu_kernels.hpp"

namespace kinplace::detail::cuda {

/// Returns the LU kernels. Each of their calls locks `one_call`. Both arguments must outlive them.
[[nodiscard]] std::unique_ptr<LuKernels> gpu_lu(Workspace& workspace,
                                                std::recursive_mutex& one_call);

}  // namespace kinplace::detail::cuda
