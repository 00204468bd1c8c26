// The steps of rebalancing: contract entities into clusters, plan those, and refine the borders.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "balance/clusters.hpp"
#include "distribution/distribution_data.hpp"
#include "partition/cut_refinement.hpp"

namespace kinplace::detail {

/// Collective. Returns, on rank 0, a net for each set of clusters that families or neighbour links
/// join, stored as its weight, its size and its pins. If there are too many pins, only the heaviest
/// nets are kept, so that the problem stays small.
[[nodiscard]] std::vector<std::int32_t> nets_between(
    const DistributionData& data, const std::vector<std::int32_t>& cluster_of_row,
    Index cluster_count);

/// A grouping of all ranks' entities into a few clusters, which are numbered from 0.
struct Contraction {
  std::vector<std::int32_t> cluster_of_row{};
  std::vector<Load> loads{};  ///< The load of every cluster, only on rank 0.
  Index cluster_count = 0;
  /// The coarsening maps, from fine to coarse. maps[0] gives the coarse vertex of each entity, and
  /// maps[i] that of each vertex which this rank owns on the level before.
  std::vector<std::vector<Place>> maps{};
};

/// Collective. Contracts siblings, and then linked clusters, level by level until about
/// `resolution` remain. Clusters may span ranks, so a scattered placement contracts as well as a
/// good one. `work` holds each entity's work, and sums to 1 over all ranks.
[[nodiscard]] Contraction contract(const DistributionData& data, std::span<const double> work,
                                   Index resolution);

/// The total work is scaled to this many units, to give the planner integer weights.
inline constexpr double work_units = 1e12;
/// The number of entity moves that are worth making to save one partial result of traffic.
inline constexpr double moves_per_partial = 100;

struct CoarsePlan {
  std::vector<NodeId> ranks{};  ///< The new rank of each cluster.
  /// The number of entity moves that pay for themselves by reducing traffic.
  Index paid_moves = 0;
  std::vector<std::int32_t> nets{};  ///< The clusters' hyperedges, from nets_between().
};

/// Collective. Assigns the clusters to ranks, whose speeds are in `speeds`. Rank 0 plans a
/// hypergraph with a net for each set of clusters that families or neighbour links join, and
/// broadcasts the ranks.
[[nodiscard]] CoarsePlan plan_clusters(const DistributionData& data, const Contraction& contraction,
                                       std::span<const double> speeds, double imbalance);

struct BorderTask {
  std::span<const double> work;    ///< The work of each of this rank's entities.
  std::span<const double> speeds;  ///< The speed of each rank.
  double imbalance = 0;
  /// The most vertices that rank 0 refines, not counting the one that stands for each rank.
  Index most_vertices = 0;
};

struct FinePlan {
  std::vector<NodeId> ranks{};  ///< The new rank of each of this rank's entities.
  Index paid_moves = 0;
};

/// Collective. Expands the clusters in a band around the plan's cut to the finest level that rank 0
/// has room for, and refines them there, with the rest of each rank as one vertex. It repeats with
/// narrower bands. Traffic never rises, and no load passes its limit or, if past it, rises.
[[nodiscard]] FinePlan refine_borders(const DistributionData& data, const BorderTask& task,
                                      Contraction contraction, CoarsePlan plan);

}  // namespace kinplace::detail
