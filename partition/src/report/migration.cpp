#include "report/migration.hpp"

#include <map>
#include <utility>

namespace kinplace::detail {

Migration migration_of(const HierarchyData& data, const OldPlan& old, const Plan& plan) {
  Migration migration;
  std::map<std::pair<NodeId, NodeId>, MovesBetweenNodes> routes;
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    const NodeId from = old.node_of[entity];
    const NodeId to = plan.node_of[entity];
    if (from != OldPlan::new_entity && from != to) {
      migration.entities.push_back(entity);
      MovesBetweenNodes& route =
          routes.try_emplace({from, to}, MovesBetweenNodes{from, to}).first->second;
      ++route.entities;
      route.weight += data.weights[entity];
    }
  }
  for (const auto& [nodes, route] : routes) {
    migration.routes.push_back(route);
  }
  return migration;
}

}  // namespace kinplace::detail
