// Implements CardSegments and CardFamilies.
#pragma once

#include <memory>

#include "cuda/host/resident_queue.hpp"
#include "kernels/resident.hpp"

namespace kinplace::detail::cuda {

[[nodiscard]] std::shared_ptr<const CardSegments> kept_segments(
    ResidentKernels& card, ResidentQueue queue, const Segments& segments,
    std::span<const std::int32_t> targets);

[[nodiscard]] std::shared_ptr<const CardFamilies> kept_families(ResidentKernels& card,
                                                                ResidentQueue queue,
                                                                const Segments& segments);

}  // namespace kinplace::detail::cuda
