#pragma once

#include <kinplace/partition/machine.hpp>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// Above every load and cost of a hierarchy. Adding any of them to it cannot overflow.
inline constexpr Weight weight_ceiling = Weight{1} << 62;

/// floor((1 + imbalance) * ceil(total / nodes)), computed exactly, or weight_ceiling if that is
/// less. Throws InputError unless the imbalance is finite and not negative.
[[nodiscard]] Weight load_limit(Weight total, NodeId nodes, double imbalance);

}  // namespace kinplace::detail
