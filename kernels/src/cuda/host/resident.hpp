#pragma once

#include <memory>

#include "cuda/host/resident_queue.hpp"
#include "kernels/resident.hpp"

namespace kinplace::detail::cuda {

/// `owner` owns the queue and the result. All memory that the kernels hand out shares it.
[[nodiscard]] std::unique_ptr<ResidentKernels> gpu_resident(ResidentQueue queue,
                                                            std::weak_ptr<void> owner);

}  // namespace kinplace::detail::cuda
