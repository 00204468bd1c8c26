#include "planner/constraints/binding.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>

#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "planner/core/components.hpp"

namespace kinplace::detail {
namespace {

/// Keeps each marked entity to the nodes that `nodes_for` gives for its label.
template <class NodesFor>
void confine(Rules& rules, EntityIndex entities, NodeId nodes, const Marks& marks,
             NodesFor nodes_for) {
  for (std::int32_t label = 0; label < marks.label_count(); ++label) {
    std::vector<NodeId> allowed = nodes_for(marks.label(label));
    if (std::ssize(allowed) == nodes) {
      continue;
    }
    const Domain domain = rules.domains.add(std::move(allowed));
    rules.domain_of.resize(entities, anywhere);
    for (const Marks::Mark& mark : marks.with_label(label)) {
      rules.domain_of[mark.entity] = rules.domains.intersect(rules.domain_of[mark.entity], domain);
    }
  }
}

void bind_domains(const Hierarchy& hierarchy, const MachineData& machine, Rules& rules) {
  const ConstraintData& constraints = hierarchy.constraint_data();
  std::unordered_map<std::string, std::vector<NodeId>> on_host;
  for (NodeId node = 0; node < std::ssize(machine.nodes) && !constraints.pins.empty(); ++node) {
    on_host[machine.host_name(node)].push_back(node);
  }
  confine(rules, hierarchy.entity_count(), machine.node_count, constraints.pins,
          [&](const std::string& name) {
            const auto node = machine.find(name);
            return node ? std::vector{*node} : on_host[name];
          });
  confine(rules, hierarchy.entity_count(), machine.node_count, constraints.needs,
          [&](const std::string& tag) {
            std::vector<NodeId> nodes(machine.nodes.size());
            std::iota(nodes.begin(), nodes.end(), 0);
            std::erase_if(nodes, [&](NodeId node) { return !machine.offers(node, tag); });
            return nodes;
          });
}

bool can_run_out(const std::vector<std::int64_t>& needs, const MachineData& machine) {
  const std::int64_t total = std::reduce(needs.begin(), needs.end());
  return std::ranges::any_of(machine.nodes,
                             [&](const Node& node) { return node.memory.value_or(total) < total; });
}

SparseLists<std::int32_t> apart_groups(const Marks& apart, EntityIndex entities) {
  std::vector<SparseLists<std::int32_t>::Entry> entries;
  for (std::int32_t label = 0; label < apart.label_count(); ++label) {
    const auto members = apart.with_label(label);
    for (const Marks::Mark& mark : members.size() > 1 ? members : members.first(0)) {
      entries.emplace_back(mark.entity, label);
    }
  }
  return {entities, entries};
}

SparseLists<PreviousLoad> previous_loads_of(const OldPlan& old,
                                            std::span<const Weight> move_weights) {
  const auto count = static_cast<EntityIndex>(move_weights.size());
  std::vector<SparseLists<PreviousLoad>::Entry> entries;
  entries.reserve(count);
  for (EntityIndex entity = 0; entity < count; ++entity) {
    if (old.node_of[entity] >= 0) {
      entries.emplace_back(entity, PreviousLoad{old.node_of[entity], move_weights[entity]});
    }
  }
  return {count, entries};
}

}  // namespace

Rules bind_rules(const Hierarchy& hierarchy, const MachineData& machine, const OldPlan* old,
                 std::span<const Weight> move_weights) {
  const ConstraintData& constraints = hierarchy.constraint_data();
  Rules rules;
  bind_domains(hierarchy, machine, rules);
  if (can_run_out(constraints.memory, machine)) {
    rules.memory_of = constraints.memory;
  }
  rules.apart = apart_groups(constraints.apart, hierarchy.entity_count());
  if (old != nullptr) {
    rules.previous_loads = previous_loads_of(*old, move_weights);
  }
  return rules;
}

Labels join_together(const Hierarchy& hierarchy, const Labels& vertices) {
  ComponentFinder finder(vertices.count);
  const auto marks = hierarchy.constraint_data().together.all();
  for (std::size_t at = 1; at < marks.size(); ++at) {
    if (marks[at].label == marks[at - 1].label) {
      finder.join(vertices.of[marks[at].entity], vertices.of[marks[at - 1].entity]);
    }
  }
  return finder.labels();
}

}  // namespace kinplace::detail
