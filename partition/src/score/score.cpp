#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <vector>

#include <kinplace/partition/score.hpp>

#include "model/machine_data.hpp"
#include "model/prefetch.hpp"
#include "model/threads.hpp"
#include "partition/plan_checks.hpp"
#include "partition/planner_steps.hpp"
#include "score/connectedness.hpp"
#include "score/lower_bound.hpp"

namespace kinplace {
namespace {

using detail::HierarchyData;
using detail::MachineData;
using detail::prefetch_ahead;
using detail::Weight;

struct Cost {
  Weight splits = 0;
  Weight strays = 0;
};

/// Returns the cost of the families in [begin, end).
Cost cost_of_range(const HierarchyData& data, const Plan& plan, NodeId nodes, FamilyIndex begin,
                   FamilyIndex end) {
  Cost cost;
  std::vector<FamilyIndex> last_family(nodes, -1);
  for (FamilyIndex family = begin; family < end; ++family) {
    const std::span<const EntityIndex> children = data.children(family);
    const EntityIndex parent = data.parents[family];
    if (parent == detail::no_parent && children.size() == 2) {
      const bool is_cut = plan.node_of[children[0]] != plan.node_of[children[1]];
      cost.splits += is_cut ? data.family_weights[family] : 0;
      continue;
    }
    Weight holders = 0;
    for (auto at = data.child_offsets[family]; at < data.child_offsets[family + 1]; ++at) {
      prefetch_ahead(plan.node_of, data.child_list, at);
      FamilyIndex& last = last_family[plan.node_of[data.child_list[at]]];
      holders += last == family ? 0 : 1;
      last = family;
    }
    cost.splits += data.family_weights[family] * (holders - 1);
    if (parent != detail::no_parent && last_family[plan.node_of[parent]] != family) {
      cost.strays += data.family_weights[family];
    }
  }
  return cost;
}

Cost cost_of(const HierarchyData& data, const Plan& plan, NodeId nodes, int threads) {
  std::atomic<Weight> splits = 0;
  std::atomic<Weight> strays = 0;
  const auto add_range = [&](FamilyIndex begin, FamilyIndex end) {
    const Cost cost = cost_of_range(data, plan, nodes, begin, end);
    splits += cost.splits;
    strays += cost.strays;
  };
  // Each range has a table of the nodes, so it must have about as many families.
  detail::for_ranges(data.family_count(), threads, add_range, std::max(nodes, 1 << 15));
  return {splits, strays};
}

/// Counts the nodes with no entity. A node that holds only entities of weight 0 is not empty.
NodeId count_empty_nodes(const Plan& plan, NodeId nodes) {
  std::vector<char> is_empty(nodes, 1);
  for (const NodeId node : plan.node_of) {
    is_empty[node] = 0;
  }
  return std::reduce(is_empty.begin(), is_empty.end(), NodeId{0}, std::plus<NodeId>{});
}

void add_host_cost(const HierarchyData& data, const MachineData& machine, Plan plan, int threads,
                   Score& score) {
  for (NodeId& node : plan.node_of) {
    node = machine.host(node);
  }
  const auto [splits, strays] = cost_of(data, plan, machine.host_count, threads);
  score.host_splits = Decimal{splits, data.family_weight_places};
  score.host_traffic = Decimal{splits + strays, data.family_weight_places};
}

}  // namespace

Score score_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options) {
  detail::require_valid_plan(hierarchy, machine, plan);
  const HierarchyData& data = hierarchy.data();
  const NodeId nodes = machine.node_count();
  const auto [splits, strays] = cost_of(data, plan, nodes, options.threads);

  const int places = data.family_weight_places;
  Score score{.splits = {splits, places},
              .strays = {strays, places},
              .traffic = {splits + strays, places},
              .empty_nodes = count_empty_nodes(plan, nodes),
              .broken_constraint = detail::find_broken_constraint(hierarchy, machine, plan)};
  detail::score_loads(hierarchy, machine, plan, options, score);
  if (options.connected) {
    detail::score_connectedness(hierarchy, machine, plan, score);
  }
  if (score.balanced) {
    const std::int64_t steps = options.effort == Effort::best ? detail::unlimited_steps : 0;
    detail::score_lower_bound(hierarchy, machine, options, steps, score);
  }
  if (machine.data().shares_hosts()) {
    add_host_cost(data, machine.data(), plan, options.threads, score);
  }
  return score;
}

}  // namespace kinplace
