#include "planner/core/families.hpp"

#include "planner/core/prefetch.hpp"

namespace kinplace::detail {

Families::Families(const HierarchyData& data, Weight heaviest)
    : data_(data), entities_{.of = std::vector<Vertex>(data.entity_count(), unlabelled)} {
  weights_.reserve(data.entity_count());
  children_.reserve(data.child_list.size());
  const auto vertex_of = [&](EntityIndex entity) {
    if (entities_.of[entity] == unlabelled && data.weights[entity] <= heaviest) {
      entities_.of[entity] = entities_.count++;
      weights_.push_back(data.weights[entity]);
    }
    return entities_.of[entity];
  };
  for (const EntityIndex& child : data.child_list) {
    prefetch_ahead(data.child_list, child, entities_.of, data.weights);
    children_.push_back(vertex_of(child));
  }
  for (EntityIndex entity = data.entity_count() - 1; entity >= 0; --entity) {
    vertex_of(entity);
  }
}

}  // namespace kinplace::detail
