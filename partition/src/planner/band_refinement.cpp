#include <cmath>
#include <numeric>
#include <utility>

#include <tbb/task_arena.h>

#include "partition/planner_steps.hpp"
#include "planner/objective.hpp"
#include "planner/search/multilevel.hpp"
#include "planner/weighing.hpp"

namespace kinplace::detail {
namespace {

/// Pins the terminals. With `hosts`, it also keeps every other vertex on its host.
Rules rules_of(const Band& band, NodeId nodes, std::span<const std::int32_t> hosts) {
  const auto count = static_cast<Vertex>(band.node_of.size());
  Rules rules;
  rules.domain_of.resize(count, anywhere);
  rules.memory_of = band.memory;
  std::vector<std::vector<NodeId>> on_host(hosts.size());
  for (NodeId node = 0; node < nodes; ++node) {
    rules.domain_of[node] = rules.domains.add({node});
    if (!hosts.empty()) {
      on_host[hosts[node]].push_back(node);
    }
  }
  std::vector<Domain> of_host(hosts.size());
  std::ranges::transform(on_host, of_host.begin(),
                         [&](const auto& own) { return rules.domains.add(own); });
  std::vector<SparseLists<PreviousLoad>::Entry> previous_loads;
  for (Vertex vertex = nodes; vertex < count; ++vertex) {
    rules.domain_of[vertex] = hosts.empty() ? anywhere : of_host[hosts[band.node_of[vertex]]];
    if (!band.previous_nodes.empty() && band.previous_nodes[vertex] >= 0) {
      previous_loads.push_back({vertex, {band.previous_nodes[vertex], band.move_weights[vertex]}});
    }
  }
  rules.previous_loads = {count, previous_loads};
  return rules;
}

/// Ties each vertex to the terminal of its previous node by a net that costs what its move does.
/// All phases then know the price. The other nets are scaled up, so that small prices do not round
/// to 0.
void price_moves(Band& band) {
  constexpr double most_scale = 64;
  HierarchyData& nets = band.nets;
  if (band.move_price == 0) {
    return;
  }
  const auto heaviest =
      static_cast<double>(nets.family_weights.empty() ? 1 : std::ranges::max(nets.family_weights));
  const double moves = band.move_price * static_cast<double>(std::reduce(band.move_weights.begin(),
                                                                         band.move_weights.end()));
  const double scale =
      std::min(most_scale,
               0x1p60 / (heaviest * static_cast<double>(nets.child_list.size()) + 2 * moves + 1));
  for (Weight& weight : nets.family_weights) {
    weight = std::llround(static_cast<double>(weight) * scale);
  }
  for (auto vertex = static_cast<Vertex>(band.limits.memory.size());
       vertex < std::ssize(band.node_of); ++vertex) {
    if (band.previous_nodes[vertex] >= 0) {
      nets.child_list.insert(nets.child_list.end(), {band.previous_nodes[vertex], vertex});
      nets.child_offsets.push_back(std::ssize(nets.child_list));
      nets.parents.push_back(no_parent);
      nets.family_weights.push_back(std::max(
          std::llround(scale * band.move_price * static_cast<double>(band.move_weights[vertex])),
          1LL));
    }
  }
}

/// A hypergraph's clusters lose more than a graph's, and a V-cycle with other clusters wins that
/// back.
Candidate search_band(const Hypergraph& graph, const Goal& goal, const Assignment& start,
                      const Phases& phases, Random& random) {
  Candidate found = refine(graph, goal, start, phases.refinement, random);
  if (!graph.is_plain() && phases.generations > 0) {
    std::vector<std::int32_t> regions = found.node_of;
    std::iota(regions.begin(), regions.begin() + goal.node_count(),
              goal.node_count());  // the terminals stay alone
    found.keep_better(run_v_cycle(graph, goal, found.node_of, {regions}, phases, random));
  }
  return found;
}

Assignment refine_in_arena(Band& band, const PlanOptions& options) {
  auto [vertices, goal] = weigh(std::move(band.weights), band.limits);
  goal.memory = band.memory.empty() ? band.memory : band.limits.memory;
  goal.most_moved = band.most_moved;
  price_moves(band);
  Labels numbers;
  Hypergraph graph =
      objective_graph(Families(band.nets, std::move(vertices), numbers), Measure::traffic);
  band.nets = {};
  const Phases phases = Preset::of(options.effort).phases_for(graph);
  Random random(options.seed);
  const auto refine_within = [&](std::span<const std::int32_t> hosts) {
    graph.set_rules(rules_of(band, goal.node_count(), hosts));
    Candidate found = search_band(graph, goal, band.node_of, phases, random);
    return found.quality.broken == 0 ? std::move(found.node_of) : band.node_of;
  };
  const std::vector<std::int32_t>& hosts = band.limits.hosts;
  const auto host_cost = [&](const Assignment& node_of) {
    return net_cost(graph, Labels{node_of}.expand(hosts), goal.node_count());
  };
  Assignment node_of = refine_within({});
  const bool is_worse = !hosts.empty() && host_cost(node_of) > host_cost(band.node_of) &&
                        Loads(graph.vertices(), goal, band.node_of).quality().meets_goal();
  return is_worse ? refine_within(hosts) : node_of;
}

}  // namespace

std::vector<NodeId> refine_band(Band band, const PlanOptions& options) {
  return tbb::task_arena(options.threads).execute([&] { return refine_in_arena(band, options); });
}

}  // namespace kinplace::detail
