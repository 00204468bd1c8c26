#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "model/limits.hpp"
#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "partition/planner_steps.hpp"
#include "partition/text/messages.hpp"
#include "score/bounds.hpp"

namespace kinplace::detail {
namespace {

/// Each node's load of one weight, with the most and the least that it may have.
struct NodeLoads {
  std::vector<Weight> loads;
  std::vector<Weight> limits;
  std::vector<Weight> least;
};

std::vector<Weight> sum_loads(const std::vector<Weight>& weights, const Plan& plan, NodeId nodes) {
  std::vector<Weight> loads(nodes);
  for (std::size_t entity = 0; entity < weights.size(); ++entity) {
    loads[plan.node_of[entity]] += weights[entity];
  }
  return loads;
}

NodeLoads node_loads(std::vector<Weight> loads, const MachineData& machine,
                     const PlanOptions& options) {
  const Weight total = std::reduce(loads.begin(), loads.end());
  return {std::move(loads), load_limits(total, machine, options.imbalance),
          least_loads(total, machine, options.min_load)};
}

NodeId count_greater(const std::vector<Weight>& these, const std::vector<Weight>& those) {
  return std::inner_product(these.begin(), these.end(), those.begin(), NodeId{0}, std::plus{},
                            std::greater{});
}

/// Returns the node that is fullest for its share, preferring nodes that are over their limits.
NodeId fullest_node(const MachineData& machine, const std::vector<Weight>& loads,
                    const std::vector<Weight>& limits) {
  const auto fullness = [&](NodeId node, NodeId other) {
    return std::pair(loads[node] > limits[node], Wide{loads[node]} * machine.speed(other));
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
  const auto weight_on = [&](const Marks& marks) {
    Wide weight = 0;
    for (const Marks::Mark& mark : marks.all()) {
      weight += plan.node_of[mark.entity] == node ? hierarchy.data().weights[mark.entity] : 0;
    }
    return weight;
  };
  for (const Marks* marks : {&constraints.pins, &constraints.together}) {
    std::vector<Weight> weights(marks->label_count(), 0);
    for (const auto [label, entity] : marks->all()) {
      weights[label] += plan.node_of[entity] == node ? hierarchy.data().weights[entity] : 0;
      if (weights[label] > limit && marks == &constraints.together) {
        return fmt::format("; the group {} alone weighs more", in_quotes(marks->label(label)));
      }
      if (weights[label] > limit && marks->label(label) == name) {
        return "; the entities that are pinned to it alone weigh more";
      }
    }
  }
  const bool is_confining =
      !constraints.memory.empty() ||
      std::ranges::any_of(std::array{&constraints.pins, &constraints.needs, &constraints.together,
                                     &constraints.apart},
                          [&](const Marks* marks) { return weight_on(*marks) > limit / 2; });
  return is_confining ? "; the hard constraints may leave no other way" : "";
}

/// Returns a hierarchy with the same entities and constraints, whose first weight is `which`.
Hierarchy weighed_by(const Hierarchy& hierarchy, int which) {
  const HierarchyData& data = hierarchy.data();
  HierarchyData entities;
  entities.name_arena = data.name_arena;
  entities.name_offsets = data.name_offsets;
  entities.weights = data.weights_of(which);
  entities.weight_places = data.places_of(which);
  return {Hierarchy(std::move(entities)), hierarchy.constraint_data()};
}

std::string explain_overload(const Hierarchy& hierarchy, const MachineData& machine,
                             const Plan& plan, const NodeLoads& nodes) {
  const auto& [loads, limits, least] = nodes;
  const std::string proof =
      infeasibility_cause(hierarchy, machine.node_count, std::ranges::max(limits));
  if (!proof.empty()) {
    return printable(proof);
  }
  const int places = hierarchy.data().weight_places;
  const NodeId node = fullest_node(machine, loads, limits);
  return fmt::format("node {}{} is over the limit of {}, with a load of {}{}",
                     abridged(machine.name(node)), and_more(count_greater(loads, limits)),
                     Decimal{limits[node], places}.to_string(),
                     Decimal{loads[node], places}.to_string(),
                     constraint_cause(hierarchy, machine, plan, node, limits[node]));
}

/// Names the node that is furthest below its least load.
std::string explain_underload(const MachineData& machine, const NodeLoads& nodes, int places) {
  const auto& [loads, limits, least] = nodes;
  NodeId node = 0;
  for (NodeId other = 1; other < machine.node_count; ++other) {
    node = least[other] - loads[other] > least[node] - loads[node] ? other : node;
  }
  return fmt::format("node {}{} is under the least load of {}, with a load of {}",
                     abridged(machine.name(node)), and_more(count_greater(least, loads)),
                     Decimal{least[node], places}.to_string(),
                     Decimal{loads[node], places}.to_string());
}

}  // namespace

void score_loads(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options, Score& score, const Columns& loads) {
  const HierarchyData& data = hierarchy.data();
  const auto add_cause = [&](int which, const std::string& cause) {
    score.imbalance_cause += score.balanced ? "" : "; ";
    if (data.weight_count() > 1) {
      score.imbalance_cause += fmt::format("for {}, ", in_quotes(hierarchy.weight_name(which)));
    }
    score.imbalance_cause += cause;
    score.balanced = false;
  };
  for (int which = 0; which < data.weight_count(); ++which) {
    const NodeLoads nodes =
        node_loads(loads.empty() ? sum_loads(data.weights_of(which), plan, machine.node_count())
                                 : loads[which],
                   machine.data(), options);
    const NodeId fullest = fullest_node(machine.data(), nodes.loads, nodes.limits);
    const int places = data.places_of(which);
    score.loads.push_back({.name = std::string(hierarchy.weight_name(which)),
                           .max_load = {nodes.loads[fullest], places},
                           .limit = {nodes.limits[fullest], places},
                           .min_load = {std::ranges::min(nodes.loads), places},
                           .overloaded_nodes = count_greater(nodes.loads, nodes.limits),
                           .underloaded_nodes = count_greater(nodes.least, nodes.loads)});
    if (score.loads.back().overloaded_nodes > 0) {
      add_cause(which, explain_overload(which == 0 ? hierarchy : weighed_by(hierarchy, which),
                                        machine.data(), plan, nodes));
    }
    if (score.loads.back().underloaded_nodes > 0) {
      add_cause(which, explain_underload(machine.data(), nodes, places));
    }
  }
  score.max_load = score.loads[0].max_load;
  score.limit = score.loads[0].limit;
  score.min_load = score.loads[0].min_load;
}

}  // namespace kinplace::detail
