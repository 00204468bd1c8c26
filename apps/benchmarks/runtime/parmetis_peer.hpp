#pragma once

#include <optional>
#include <span>
#include <vector>

#include "zoltan_peer.hpp"

namespace benchmark {

/// Collective. Runs ParMETIS on a graph whose vertices are on the ranks that `placement` gives, and
/// returns the part of each own vertex, in ascending order. It partitions afresh into `parts`, or
/// repartitions adaptively if there are `costs`. It returns nothing if the build has no ParMETIS.
[[nodiscard]] std::optional<Repartition> run_parmetis(const kinplace::Hierarchy& graph,
                                                      const Placement& placement, int parts,
                                                      double imbalance,
                                                      std::span<const double> costs = {});

}  // namespace benchmark
