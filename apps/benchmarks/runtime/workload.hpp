// What is rebalanced, and how the results are judged. Every rank holds the whole hierarchy for
// that; the contestants get only their Share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kinplace/runtime.hpp>

namespace benchmark {

/// The rank of each entity.
using Placement = std::vector<kinplace::NodeId>;

struct Share {
  std::vector<kinplace::EntityId> ids;
  std::vector<double> costs;
  /// In the order of `ids`.
  std::vector<kinplace::Link> parent_links;
  /// For each of `ids`.
  std::vector<bool> has_children;
};

struct Quality {
  std::int64_t traffic = 0;
  /// How far the greatest load is above the mean.
  double imbalance = 0;
  std::int64_t moved = 0;
};

/// A tree grown by preferential attachment: most families are small, and a few are huge.
[[nodiscard]] kinplace::Hierarchy generate_taxonomy(int entities);

/// The hierarchy's weights, trebled in a region of rank 0: the first 30% of its entities in
/// depth-first order.
[[nodiscard]] std::vector<double> drifted_costs(const kinplace::Hierarchy& hierarchy,
                                                const Placement& placement);

[[nodiscard]] Share my_share(const kinplace::Hierarchy& hierarchy, const Placement& placement,
                             std::span<const double> costs);

/// Counts splits and strays with a weight of 1 for each family that has a parent.
[[nodiscard]] Quality judge(const kinplace::Hierarchy& hierarchy, std::span<const double> costs,
                            const Placement& before, const Placement& after);

}  // namespace benchmark
