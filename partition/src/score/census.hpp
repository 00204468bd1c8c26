// Bounds the cost of every plan by counting, in near-linear time. A family, or a connected
// component of families, that is too heavy for p nodes has at least p splits, and the components
// that fit on a node may be too many to all stay whole. The count is close for trees whose families
// weigh the same, where one split sets a subtree free. It says little where families overlap.
#pragma once

#include <cstdint>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "model/prefetch.hpp"
#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

/// A hierarchy under one objective and the limits of one weight. A family's members are its
/// children, and under Objective::traffic its parent too. Either way, a family costs its weight for
/// each node beyond the first that holds a member.
struct BoundProblem {
  const HierarchyData& data;
  Objective objective;
  const std::vector<Weight>& weights;
  std::vector<Weight> limits;

  [[nodiscard]] bool counts_parent(FamilyIndex family) const {
    return objective == Objective::traffic && data.parents[family] != no_parent;
  }
  [[nodiscard]] std::int64_t member_count(FamilyIndex family) const {
    return std::ssize(data.children(family)) + (counts_parent(family) ? 1 : 0);
  }
  [[nodiscard]] EntityIndex first_member(FamilyIndex family) const {
    return data.children(family).front();
  }
  /// Tells whether any plan can pay for the family.
  [[nodiscard]] bool can_cost(FamilyIndex family) const {
    return data.family_weights[family] > 0 && member_count(family) > 1;
  }
  template <class Visit>
  void for_members(FamilyIndex family, const Visit& visit) const {
    for (auto at = data.child_offsets[family]; at < data.child_offsets[family + 1]; ++at) {
      prefetch_ahead(weights, data.child_list, at);
      visit(data.child_list[at]);
    }
    if (counts_parent(family)) {
      visit(data.parents[family]);
    }
  }
};

/// What counting proves. The bound is the sum of `crowding_cost` and the components' costs.
struct Census {
  struct Component {
    Weight weight = 0;
    /// A lower bound on the cost of the component's own families.
    Weight cost = 0;
    /// Whether it is too heavy for a node, and its families form a cycle or differ in weight.
    bool is_loose = false;
  };
  static constexpr std::int32_t unlisted = -1;

  /// The connected components, except for those that are too light to affect the bound.
  std::vector<Component> components;
  /// The position of each entity's component in `components`, or `unlisted`.
  std::vector<std::int32_t> component_of;
  /// For each family, the fewest nodes beyond the first that can hold its members.
  std::vector<NodeId> forced_cuts;
  /// A lower bound on the cost of the components that fit on a node.
  Weight crowding_cost = 0;

  /// Returns `unlisted` for a family that can cost nothing, too.
  [[nodiscard]] std::int32_t component_of_family(const BoundProblem& problem,
                                                 FamilyIndex family) const {
    return problem.can_cost(family) ? component_of[problem.first_member(family)] : unlisted;
  }
};

[[nodiscard]] Census take_census(const BoundProblem& problem, int threads);

}  // namespace kinplace::detail
