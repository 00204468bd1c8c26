#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/score.hpp>

#include "model/limits.hpp"
#include "model/messages.hpp"
#include "model/plan_check.hpp"
#include "model/prefetch.hpp"
#include "planner/bounds.hpp"

namespace kinplace {
namespace {

using detail::HierarchyData;
using detail::prefetch_ahead;
using detail::Weight;

struct Cost {
  Weight splits = 0;
  Weight strays = 0;
};

Cost cost_of(const HierarchyData& data, const Plan& plan, NodeId nodes) {
  Cost cost;
  std::vector<FamilyIndex> last_family(nodes, -1);
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    Weight holders = 0;
    for (auto at = data.child_offsets[family]; at < data.child_offsets[family + 1]; ++at) {
      prefetch_ahead(plan.node_of, data.child_list, at);
      FamilyIndex& last = last_family[plan.node_of[data.child_list[at]]];
      holders += last == family ? 0 : 1;
      last = family;
    }
    cost.splits += data.family_weights[family] * (holders - 1);
    const EntityIndex parent = data.parents[family];
    if (parent != detail::no_parent && last_family[plan.node_of[parent]] != family) {
      cost.strays += data.family_weights[family];
    }
  }
  return cost;
}

std::vector<Weight> loads_of(const HierarchyData& data, const Plan& plan, NodeId nodes) {
  std::vector<Weight> loads(nodes);
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    loads[plan.node_of[entity]] += data.weights[entity];
  }
  return loads;
}

/// A node that holds only entities of weight 0 is not empty.
NodeId count_empty_nodes(const Plan& plan, NodeId nodes) {
  std::vector<char> is_empty(nodes, 1);
  for (const NodeId node : plan.node_of) {
    is_empty[node] = 0;
  }
  return std::reduce(is_empty.begin(), is_empty.end(), NodeId{0}, std::plus<NodeId>{});
}

std::string explain_imbalance(const Hierarchy& hierarchy, const std::vector<Weight>& loads,
                              Weight limit) {
  const std::string proof =
      detail::infeasibility_cause(hierarchy, static_cast<NodeId>(loads.size()), limit);
  if (!proof.empty()) {
    return detail::printable(proof);
  }
  const int places = hierarchy.data().weight_places;
  const auto fullest = std::ranges::max_element(loads);
  const auto overloaded = std::ranges::count_if(loads, [&](Weight load) { return load > limit; });
  return fmt::format("node {}{} is over the limit of {}, with a load of {}",
                     fullest - loads.begin(), detail::and_more(overloaded),
                     Decimal{limit, places}.to_string(), Decimal{*fullest, places}.to_string());
}

}  // namespace

Score score_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options) {
  detail::require_valid_plan(hierarchy, machine, plan);
  const HierarchyData& data = hierarchy.data();
  const NodeId nodes = machine.node_count();
  const std::vector<Weight> loads = loads_of(data, plan, nodes);
  const Weight max_load = *std::ranges::max_element(loads);
  const Weight limit =
      detail::load_limit(std::reduce(loads.begin(), loads.end()), nodes, options.imbalance);
  const auto [splits, strays] = cost_of(data, plan, nodes);

  const int places = data.family_weight_places;
  Score score{.splits = {splits, places},
              .strays = {strays, places},
              .traffic = {splits + strays, places},
              .max_load = {max_load, data.weight_places},
              .limit = {limit, data.weight_places},
              .empty_nodes = count_empty_nodes(plan, nodes),
              .balanced = max_load <= limit};
  if (score.balanced) {
    const Weight cost = options.objective == Objective::traffic ? splits + strays : splits;
    const Weight bound = cost == 0 ? 0 : detail::lower_bound(data, nodes, limit, options.objective);
    score.lower_bound = Decimal{bound, places};
    score.optimal = bound == cost;
  } else {
    score.imbalance_cause = explain_imbalance(hierarchy, loads, limit);
  }
  return score;
}

}  // namespace kinplace
