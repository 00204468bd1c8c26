#pragma once

#include "backend.hpp"
#include "cuda/gpu.hpp"

namespace kinplace::detail::cuda {

/// Backend::reduce on a GPU.
[[nodiscard]] Unrounded reduce_on(Gpu& gpu, const SegmentRows& rows, Op op, const Targets& targets);

}  // namespace kinplace::detail::cuda
