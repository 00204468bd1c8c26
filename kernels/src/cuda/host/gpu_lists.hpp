#pragma once

#include <memory>

#include "cuda/host/resident_queue.hpp"
#include "kernels/resident_lists.hpp"

namespace kinplace::detail::cuda {

[[nodiscard]] std::unique_ptr<ListKernels> gpu_lists(ResidentKernels& card, ResidentQueue queue);

}  // namespace kinplace::detail::cuda
