#include "score/net_graph.hpp"

#include <algorithm>
#include <vector>

namespace kinplace::detail {
namespace {

/// Returns the families of the loose components.
std::vector<FamilyIndex> loose_families(const BoundProblem& problem, const Census& census) {
  std::vector<FamilyIndex> families;
  for (FamilyIndex family = 0; family < problem.data.family_count(); ++family) {
    const std::int32_t component = census.component_of_family(problem, family);
    if (component != Census::unlisted && census.components[component].is_loose) {
      families.push_back(family);
    }
  }
  return families;
}

constexpr std::int32_t no_vertex = -1;

/// Adds the entities in several families to their graphs, and returns each entity's vertex. Leaves
/// in `net_offsets` where each vertex's nets end.
std::vector<std::int32_t> add_vertices(const BoundProblem& problem, const Census& census,
                                       const std::vector<FamilyIndex>& families,
                                       std::vector<NetGraph>& graphs) {
  std::vector<std::int32_t> degrees(problem.data.entity_count());
  for (const FamilyIndex family : families) {
    problem.for_members(family, [&](EntityIndex member) { ++degrees[member]; });
  }
  std::vector<std::int32_t> vertex_of(degrees.size(), no_vertex);
  for (EntityIndex entity = 0; entity < problem.data.entity_count(); ++entity) {
    if (degrees[entity] > 1) {
      NetGraph& graph = graphs[census.component_of[entity]];
      vertex_of[entity] = static_cast<std::int32_t>(graph.vertex_weights.size());
      graph.vertex_weights.push_back(problem.weights[entity]);
      graph.net_list.resize(graph.net_list.size() + degrees[entity]);
      graph.net_offsets.push_back(std::ssize(graph.net_list));
    }
  }
  return vertex_of;
}

}  // namespace

std::vector<NetGraph> net_graphs(const BoundProblem& problem, const Census& census) {
  std::vector<NetGraph> graphs(census.components.size());
  const std::vector<FamilyIndex> families = loose_families(problem, census);
  const std::vector<std::int32_t> vertex_of = add_vertices(problem, census, families, graphs);
  for (const FamilyIndex family : families) {
    NetGraph& graph = graphs[census.component_of_family(problem, family)];
    const auto net = static_cast<std::int32_t>(graph.nets.size());
    const auto most_nodes =
        std::min<std::int64_t>(problem.member_count(family), std::ssize(problem.limits));
    graph.nets.push_back({.weight = static_cast<double>(problem.data.family_weights[family]),
                          .least_cuts = census.forced_cuts[family],
                          .most_cuts = static_cast<NodeId>(most_nodes - 1)});
    Weight& leaf_weight = graph.leaf_weights.emplace_back();
    problem.for_members(family, [&](EntityIndex member) {
      if (const std::int32_t vertex = vertex_of[member]; vertex == no_vertex) {
        leaf_weight += problem.weights[member];
      } else {
        graph.pin_list.push_back(vertex);
        graph.net_list[--graph.net_offsets[vertex]] = net;
      }
    });
    graph.pin_offsets.push_back(std::ssize(graph.pin_list));
  }
  const Weight limit = std::ranges::max(problem.limits);
  for (std::size_t component = 0; component < graphs.size(); ++component) {
    NetGraph& graph = graphs[component];
    graph.limit = limit;
    graph.full_nodes = census.components[component].weight / limit;
    graph.net_offsets.push_back(std::ssize(graph.net_list));
  }
  return graphs;
}

}  // namespace kinplace::detail
