#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/replan.hpp>

#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "partition/plan_checks.hpp"
#include "planner/constraints/binding.hpp"
#include "planner/constraints/proofs.hpp"
#include "planner/enforcement.hpp"
#include "planner/near_old_plan.hpp"
#include "planner/objective.hpp"
#include "planner/on_hosts.hpp"
#include "planner/search/exact.hpp"
#include "planner/search/ruled.hpp"
#include "planner/shaping.hpp"
#include "planner/shares.hpp"
#include "planner/weighing.hpp"

namespace kinplace {
namespace detail {
namespace {

struct Request {
  const Hierarchy& hierarchy;
  const Machine& machine;
  const PlanOptions& options;
  const OldPlan* old = nullptr;
  double max_moved = 1;
  std::span<const Weight> move_weights{};
};

/// Numbers the hosts of some nodes from 0. The result is empty if no two of them share a host.
std::vector<HostId> hosts_of(const std::vector<NodeId>& nodes, const MachineData& machine) {
  std::vector<HostId> number(machine.host_count, unlabelled);
  std::vector<HostId> hosts;
  HostId count = 0;
  for (const NodeId node : nodes) {
    HostId& host = number[machine.host(node)];
    hosts.push_back(host = host == unlabelled ? count++ : host);
  }
  return count < std::ssize(nodes) ? hosts : std::vector<HostId>{};
}

/// Places vertices that have no rules. Oversize vertices and their nodes stay out of the search.
Assignment place_freely(const Families& families, const Goal& whole, const MachineData& machine,
                        const Shares& shares, const Search& search) {
  if (shares.oversize.empty()) {
    return place_on_hosts(families, whole, search);
  }
  std::vector<NodeId> own_node(families.vertex_count(), unlabelled);
  std::vector<bool> is_taken(machine.node_count, false);
  for (const auto& [vertex, node] : shares.oversize) {
    own_node[vertex] = node;
    is_taken[node] = true;
  }
  std::vector<NodeId> nodes;
  Goal goal;
  for (NodeId node = 0; node < machine.node_count; ++node) {
    if (!is_taken[node]) {
      nodes.push_back(node);
      goal.limits.push_back(shares.limits[node]);
    }
  }
  goal.hosts = hosts_of(nodes, machine);
  goal.occupied =
      std::min<NodeId>(goal.node_count(), families.vertex_count() - std::ssize(shares.oversize));
  const Labels rest = Labels::select(families.vertex_count(),
                                     [&](Vertex vertex) { return own_node[vertex] == unlabelled; });
  const Assignment placed = place_on_hosts(families.contract(rest), goal, search);
  for (Vertex vertex = 0; vertex < families.vertex_count(); ++vertex) {
    own_node[vertex] =
        rest.of[vertex] == unlabelled ? own_node[vertex] : nodes[placed[rest.of[vertex]]];
  }
  return own_node;
}

/// Returns the families with each oversize vertex pinned to the node that it has taken.
Families hold_oversize(Families families, const Shares& shares) {
  Rules rules = *families.rules();
  rules.domain_of.resize(families.vertex_count(), anywhere);
  for (const auto& [vertex, node] : shares.oversize) {
    rules.domain_of[vertex] = rules.domains.add({node});
  }
  families.set_rules(std::move(rules));
  return families;
}

Assignment place_by_rules(const Families& families, const Goal& goal, const Shares& shares,
                          Search search, const ConflictReporter& reporter) {
  const Rules& rules = *families.rules();
  require_space(rules, goal, reporter);
  const auto place = rules.previous_loads.empty() ? place_on_hosts : place_near_old_plan;
  Assignment node_of = shares.oversize.empty()
                           ? place(families, goal, search)
                           : place(hold_oversize(families, shares), goal, search);
  if (tally(rules, goal, node_of).broken() == 0) {
    return node_of;
  }
  const Hypergraph graph = objective_graph(families, first_measure(search.objective));
  return enforce_rules(graph, with_move_price(graph, goal), std::move(node_of),
                       search.preset.constraint_steps, reporter, search.random);
}

/// Gives the vertices their rules, and returns all of their goal but its limits.
Goal apply_rules(const Request& request, const Labels& vertices, const ConflictReporter& reporter,
                 Families& families) {
  const MachineData& machine = request.machine.data();
  const Rules by_entity = bind_rules(request.hierarchy, machine, request.old, request.move_weights);
  require_compatible(by_entity, machine, reporter);
  Rules rules = contract(by_entity, vertices);
  Goal goal{.limits = {},
            .occupied = std::min(machine.node_count, vertices.count),
            .hosts = machine.hosts};
  for (NodeId node = 0; node < machine.node_count && !rules.memory_of.empty(); ++node) {
    goal.memory.push_back(machine.memory(node));
  }
  if (request.old != nullptr && request.max_moved < 1) {
    goal.most_moved = require_moves_allowed(rules, *request.old, request.max_moved, reporter);
  }
  families.set_rules(std::move(rules));
  return goal;
}

Preset preset_for(const Families& families, Effort effort) {
  Preset preset = Preset::of(effort);
  const std::int64_t links = families.link_count();
  preset.is_hurried =
      links > preset.largest_polished_forest && links - links / 16 < families.vertex_count();
  const bool is_small =
      links <= preset.largest_small_input && families.vertex_count() > most_exact_vertices;
  return is_small ? preset.for_small_input() : preset;
}

/// Returns a node for each entity. Entities that must be together are placed as one vertex.
std::vector<NodeId> place_entities(const Request& request) {
  const Hierarchy& hierarchy = request.hierarchy;
  const MachineData& machine = request.machine.data();
  const PlanOptions& options = request.options;
  auto [entities, balance] = weigh(hierarchy.data(), request.machine, options);
  Labels vertices;
  Families families(hierarchy.data(), std::move(entities), vertices);
  if (!hierarchy.constraint_data().together.empty()) {
    const Labels groups = join_together(hierarchy, vertices);
    families = families.contract(groups);
    vertices = {vertices.expand(groups.of), groups.count};
  }
  const ConflictReporter reporter(hierarchy, vertices);
  Goal goal = apply_rules(request, vertices, reporter, families);
  const Shares shares = balance.column_limits.empty()
                            ? share_out(families, machine, goal, options.imbalance)
                            : Shares{balance.limits, {}};
  goal.limits = shares.limits;
  goal.column_limits = std::move(balance.column_limits);
  const Search search{options.objective, preset_for(families, options.effort),
                      Random(options.seed)};
  Assignment node_of = families.rules() == nullptr
                           ? place_freely(families, goal, machine, shares, search)
                           : place_by_rules(families, goal, shares, search, reporter);
  if (options.connected || !balance.least.empty()) {
    goal.least = std::move(balance.least);
    node_of = shape_nodes(families, std::move(goal), options.connected, search, std::move(node_of));
  }
  return vertices.expand(node_of);
}

Plan fulfil(const Request& request) {
  const int threads = request.options.threads;
  if (threads < 0) {
    throw InputError(fmt::format("threads must be 0 or more, not {}", threads));
  }
  static_cast<void>(load_limit(0, 1, request.options.imbalance));  // refuses a bad imbalance
  static_cast<void>(least_loads(0, Machine::uniform(1).data(), request.options.min_load));
  Plan plan{.machine = request.machine};
  if (request.hierarchy.entity_count() > 0) {
    const int cores = tbb::info::default_concurrency();
    tbb::task_arena arena(threads == 0 ? cores : std::min(threads, cores));
    arena.execute([&] { plan.node_of = place_entities(request); });
  }
  // The verifier shares no code with the search.
  if (const std::string broken = find_broken_constraint(request.hierarchy, request.machine, plan);
      !broken.empty()) {
    throw std::logic_error("a fault in the planner broke a constraint: " + broken);
  }
  return plan;
}

}  // namespace

Weight most_moved_of(Weight total, double max_moved) {
  if (std::isnan(max_moved) || max_moved < 0 || max_moved > 1) {
    throw InputError(fmt::format(
        "max_moved is {}; give a fraction from 0 to 1, such as 0.1 for 10%", max_moved));
  }
  return max_moved < 1 ? part_of(total, max_moved) : weight_ceiling;
}

Plan replan_by(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old,
               const PlanOptions& options, double max_moved, std::span<const Weight> move_weights) {
  static_cast<void>(most_moved_of(0, max_moved));  // refuses a bad fraction
  require_valid_old_plan(hierarchy, machine, old);
  return fulfil({hierarchy, machine, options, &old, max_moved, move_weights});
}

}  // namespace detail

Plan make_plan(const Hierarchy& hierarchy, const Machine& machine, const PlanOptions& options) {
  return detail::fulfil({hierarchy, machine, options});
}

Plan replan(const Hierarchy& hierarchy, const Machine& machine, const OldPlan& old,
            const PlanOptions& options, double max_moved) {
  return detail::replan_by(hierarchy, machine, old, options, max_moved, hierarchy.data().weights);
}

}  // namespace kinplace
