#pragma once

#include <span>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {

/// Holds the product of two weights.
__extension__ using Wide = __int128;

/// Above every load and cost of a hierarchy. Adding any of them to it cannot overflow.
inline constexpr Weight weight_ceiling = Weight{1} << 62;

/// floor(fraction * weight), or weight_ceiling if that is less. `fraction` is finite and not
/// negative, and counts as the shortest decimal that reads back to it.
[[nodiscard]] Weight part_of(Weight weight, double fraction);

/// floor((1 + imbalance) * ceil(total / nodes)), computed exactly, or weight_ceiling if that is
/// less. Throws InputError unless the imbalance is finite and not negative.
[[nodiscard]] Weight load_limit(Weight total, NodeId nodes, double imbalance);

/// The same for a node with that speed, among nodes whose speeds add up to `all_speeds`.
[[nodiscard]] Weight load_limit(Weight total, std::int64_t speed, Wide all_speeds,
                                double imbalance);

/// The same for each of some nodes, whose shares of `total` follow their speeds.
[[nodiscard]] std::vector<Weight> load_limits(Weight total, std::span<const std::int64_t> speeds,
                                              double imbalance);

/// The same for each node of a machine.
[[nodiscard]] std::vector<Weight> load_limits(Weight total, const MachineData& machine,
                                              double imbalance);

}  // namespace kinplace::detail
