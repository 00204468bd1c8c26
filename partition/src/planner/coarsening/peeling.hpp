#pragma once

#include <span>

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// Gathers what hangs from the rest by one net into clusters of at most `heaviest`, from the leaves
/// inwards and in linear time. Any such cluster can leave its node at the price of that net, as
/// each of its vertices could. Whole components are gathered too. Unless `regions` is empty, every
/// cluster stays within one region, numbered from 0.
[[nodiscard]] Labels peel(const Hypergraph& graph, std::span<const std::int32_t> regions,
                          Weight heaviest);

}  // namespace kinplace::detail
