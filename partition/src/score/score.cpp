#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/score.hpp>

#include "model/constraint_data.hpp"
#include "model/limits.hpp"
#include "model/machine_data.hpp"
#include "model/plan_checks.hpp"
#include "model/prefetch.hpp"
#include "partition/text/messages.hpp"
#include "score/bounds.hpp"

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

/// Counts the nodes with no entity. A node that holds only entities of weight 0 is not empty.
NodeId count_empty_nodes(const Plan& plan, NodeId nodes) {
  std::vector<char> is_empty(nodes, 1);
  for (const NodeId node : plan.node_of) {
    is_empty[node] = 0;
  }
  return std::reduce(is_empty.begin(), is_empty.end(), NodeId{0}, std::plus<NodeId>{});
}

/// Returns the node that is fullest for its share, preferring nodes that are over their limits.
NodeId fullest_node(const MachineData& machine, const std::vector<Weight>& loads,
                    const std::vector<Weight>& limits) {
  const auto fullness = [&](NodeId node, NodeId other) {
    return std::pair(loads[node] > limits[node], detail::Wide{loads[node]} * machine.speed(other));
  };
  NodeId fullest = 0;
  for (NodeId node = 1; node < machine.node_count; ++node) {
    fullest = fullness(node, fullest) > fullness(fullest, node) ? node : fullest;
  }
  return fullest;
}

/// Returns a clause that blames the node's overload on hard constraints, or "" if none is likely.
std::string constraint_cause(const Hierarchy& hierarchy, const MachineData& machine,
                             const Plan& plan, NodeId node, Weight limit) {
  const auto& constraints = hierarchy.constraint_data();
  const std::string name = machine.name(node);
  const auto weight_on = [&](const detail::Marks& marks) {
    detail::Wide weight = 0;
    for (const detail::Marks::Mark& mark : marks.all()) {
      weight += plan.node_of[mark.entity] == node ? hierarchy.data().weights[mark.entity] : 0;
    }
    return weight;
  };
  for (const detail::Marks* marks : {&constraints.pins, &constraints.together}) {
    std::vector<Weight> weights(marks->label_count(), 0);
    for (const auto [label, entity] : marks->all()) {
      weights[label] += plan.node_of[entity] == node ? hierarchy.data().weights[entity] : 0;
      if (weights[label] > limit && marks == &constraints.together) {
        return fmt::format("; the group {} alone weighs more",
                           detail::in_quotes(marks->label(label)));
      }
      if (weights[label] > limit && marks->label(label) == name) {
        return "; the entities that are pinned to it alone weigh more";
      }
    }
  }
  const bool is_confining =
      !constraints.memory.empty() ||
      std::ranges::any_of(
          std::array{&constraints.pins, &constraints.needs, &constraints.together,
                     &constraints.apart},
          [&](const detail::Marks* marks) { return weight_on(*marks) > limit / 2; });
  return is_confining ? "; the hard constraints may leave no other way" : "";
}

std::string explain_imbalance(const Hierarchy& hierarchy, const MachineData& machine,
                              const Plan& plan, const std::vector<Weight>& loads,
                              const std::vector<Weight>& limits) {
  const std::string proof =
      detail::infeasibility_cause(hierarchy, machine.node_count, std::ranges::max(limits));
  if (!proof.empty()) {
    return detail::printable(proof);
  }
  const int places = hierarchy.data().weight_places;
  const NodeId node = fullest_node(machine, loads, limits);
  const auto overloaded = std::inner_product(loads.begin(), loads.end(), limits.begin(),
                                             std::int64_t{0}, std::plus{}, std::greater{});
  return fmt::format("node {}{} is over the limit of {}, with a load of {}{}",
                     detail::abridged(machine.name(node)), detail::and_more(overloaded),
                     Decimal{limits[node], places}.to_string(),
                     Decimal{loads[node], places}.to_string(),
                     constraint_cause(hierarchy, machine, plan, node, limits[node]));
}

void add_host_cost(const HierarchyData& data, const MachineData& machine, Plan plan, Score& score) {
  for (NodeId& node : plan.node_of) {
    node = machine.host(node);
  }
  const auto [splits, strays] = cost_of(data, plan, machine.host_count);
  score.host_splits = Decimal{splits, data.family_weight_places};
  score.host_traffic = Decimal{splits + strays, data.family_weight_places};
}

}  // namespace

Score score_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options) {
  detail::require_valid_plan(hierarchy, machine, plan);
  const HierarchyData& data = hierarchy.data();
  const NodeId nodes = machine.node_count();
  const std::vector<Weight> loads = loads_of(data, plan, nodes);
  const std::vector<Weight> limits = detail::load_limits(std::reduce(loads.begin(), loads.end()),
                                                         machine.data(), options.imbalance);
  const NodeId fullest = fullest_node(machine.data(), loads, limits);
  const auto [splits, strays] = cost_of(data, plan, nodes);

  const int places = data.family_weight_places;
  Score score{.splits = {splits, places},
              .strays = {strays, places},
              .traffic = {splits + strays, places},
              .max_load = {loads[fullest], data.weight_places},
              .limit = {limits[fullest], data.weight_places},
              .empty_nodes = count_empty_nodes(plan, nodes),
              .balanced = loads[fullest] <= limits[fullest],
              .broken_constraint = detail::find_broken_constraint(hierarchy, machine, plan)};
  if (score.balanced) {
    const Weight cost = options.objective == Objective::traffic ? splits + strays : splits;
    const Weight bound = cost == 0 ? 0 : detail::lower_bound(data, limits, options.objective);
    score.lower_bound = Decimal{bound, places};
    score.optimal = bound == cost;
  } else {
    score.imbalance_cause = explain_imbalance(hierarchy, machine.data(), plan, loads, limits);
  }
  if (machine.data().shares_hosts()) {
    add_host_cost(data, machine.data(), plan, score);
  }
  return score;
}

}  // namespace kinplace
