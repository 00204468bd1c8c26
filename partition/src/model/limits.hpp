#pragma once

#include <span>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// An integer that is wide enough for the product of two weights.
__extension__ using Wide = __int128;

/// A value above every load and cost of a hierarchy. Adding one of them to it cannot overflow.
inline constexpr Weight weight_ceiling = Weight{1} << 62;

/// Returns floor(fraction * weight), capped at weight_ceiling. `fraction` is finite and not
/// negative, and counts as the shortest decimal that reads back to it.
[[nodiscard]] Weight part_of(Weight weight, double fraction);

/// Returns the load limit of equal nodes, exactly floor((1 + imbalance) * ceil(total / nodes)),
/// capped at weight_ceiling. Throws InputError unless the imbalance is finite and not negative.
[[nodiscard]] Weight load_limit(Weight total, NodeId nodes, double imbalance);

/// Returns the load limit of a node whose share of `total` is `speed` / `all_speeds`.
[[nodiscard]] Weight load_limit(Weight total, std::int64_t speed, Wide all_speeds,
                                double imbalance);

/// Returns the load limits of nodes whose shares of `total` are proportional to `speeds`.
[[nodiscard]] std::vector<Weight> load_limits(Weight total, std::span<const std::int64_t> speeds,
                                              double imbalance);

/// Returns the load limit of each node of `machine`.
[[nodiscard]] std::vector<Weight> load_limits(Weight total, const MachineData& machine,
                                              double imbalance);

/// Returns the least load of each node, exactly floor(fraction * floor(its share of `total`)).
/// Throws InputError unless `fraction` is from 0 to 1.
[[nodiscard]] std::vector<Weight> least_loads(Weight total, const MachineData& machine,
                                              double fraction);

}  // namespace kinplace::detail
