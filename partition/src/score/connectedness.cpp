#include "score/connectedness.hpp"

#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "model/disjoint_sets.hpp"
#include "model/machine_data.hpp"
#include "partition/hierarchy_data.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Joins the members of each family in `components`, and those that share a node in `pieces`.
void join_families(const HierarchyData& data, const Plan& plan, NodeId nodes,
                   DisjointSets& components, DisjointSets& pieces) {
  std::vector<std::pair<FamilyIndex, EntityIndex>> last_met(nodes, {-1, 0});
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    const auto meet = [&](EntityIndex member) {
      components.join(member, data.children(family)[0]);
      const auto [last_family, last] =
          std::exchange(last_met[plan.node_of[member]], {family, member});
      if (last_family == family) {
        pieces.join(member, last);
      }
    };
    for (const EntityIndex child : data.children(family)) {
      meet(child);
    }
    if (data.parents[family] != no_parent) {
      meet(data.parents[family]);
    }
  }
}

}  // namespace

void score_connectedness(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                         Score& score) {
  const HierarchyData& data = hierarchy.data();
  DisjointSets components(data.entity_count());
  DisjointSets pieces(data.entity_count());
  join_families(data, plan, machine.node_count(), components, pieces);

  std::unordered_map<std::int64_t, EntityIndex> first_piece;  // by component and node
  std::set<NodeId> disconnected;
  std::pair<EntityIndex, EntityIndex> example;
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    if (pieces.find(entity) != entity) {
      continue;
    }
    const NodeId node = plan.node_of[entity];
    const auto [first, is_first] =
        first_piece.try_emplace(std::int64_t{components.find(entity)} * max_nodes + node, entity);
    if (!is_first) {
      example = disconnected.empty() ? std::pair(first->second, entity) : example;
      disconnected.insert(node);
    }
  }
  score.disconnected_nodes = static_cast<NodeId>(disconnected.size());
  if (!disconnected.empty()) {
    score.disconnection =
        fmt::format("node {}{} is not connected: every path from {} to {} leaves it",
                    abridged(machine.data().name(plan.node_of[example.first])),
                    and_more(std::ssize(disconnected)), in_quotes(data.name(example.first)),
                    in_quotes(data.name(example.second)));
  }
}

}  // namespace kinplace::detail
