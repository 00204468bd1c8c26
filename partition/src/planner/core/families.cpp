#include "planner/core/families.hpp"

#include <utility>

#include "model/prefetch.hpp"

namespace kinplace::detail {

Families::Families(const HierarchyData& data, Labels& vertices)
    : weights_(data.family_weights), parents_(data.parents), offsets_(data.child_offsets) {
  vertices = {.of = std::vector<Vertex>(data.entity_count(), unlabelled)};
  vertex_weights_.reserve(data.entity_count());
  children_.reserve(data.child_list.size());
  const auto vertex_of = [&](EntityIndex entity) {
    if (vertices.of[entity] == unlabelled) {
      vertices.of[entity] = vertices.count++;
      vertex_weights_.push_back(data.weights[entity]);
    }
    return vertices.of[entity];
  };
  for (std::size_t link = 0; link < data.child_list.size(); ++link) {
    prefetch_ahead(vertices.of, data.child_list, link);
    prefetch_ahead(data.weights, data.child_list, link);
    children_.push_back(vertex_of(data.child_list[link]));
  }
  for (EntityIndex entity = data.entity_count() - 1; entity >= 0; --entity) {
    vertex_of(entity);
  }
  for (Vertex& parent : parents_) {
    parent = parent == no_parent ? unlabelled : vertices.of[parent];
  }
}

void Families::set_rules(Rules rules) {
  rules_ = rules.empty() ? nullptr : std::make_shared<const Rules>(std::move(rules));
}

void Families::close(Vertex parent, Weight weight) {
  if (link_count() > offsets_.back()) {
    offsets_.push_back(link_count());
    parents_.push_back(parent);
    weights_.push_back(weight);
  }
}

Families Families::contract(const Labels& labels) const {
  Families coarse;
  coarse.vertex_weights_ = labels.sum(vertex_weights_);
  coarse.children_.reserve(children_.size());
  std::vector<FamilyIndex> last_family_of(labels.count, unlabelled);
  for (FamilyIndex family = 0; family < count(); ++family) {
    for (const Vertex child : children(family)) {
      const Vertex vertex = labels.of[child];
      if (vertex != unlabelled && std::exchange(last_family_of[vertex], family) != family) {
        coarse.children_.push_back(vertex);
      }
    }
    const Vertex above = parent(family) == unlabelled ? unlabelled : labels.of[parent(family)];
    const bool can_stray = above != unlabelled && last_family_of[above] != family;
    coarse.close(can_stray ? above : unlabelled, weight(family));
  }
  return coarse;
}

std::vector<Families> Families::divide(const Labels& parts) const {
  std::vector<Families> divided(parts.count, Families());
  std::vector<Vertex> number(vertex_count());
  for (Vertex vertex = 0; vertex < vertex_count(); ++vertex) {
    Families& part = divided[parts.of[vertex]];
    number[vertex] = part.vertex_count();
    part.vertex_weights_.push_back(vertex_weights_[vertex]);
  }
  for (FamilyIndex family = 0; family < count(); ++family) {
    for (const Vertex child : children(family)) {
      divided[parts.of[child]].children_.push_back(number[child]);
    }
    const Vertex above = parent(family);
    for (const Vertex child : children(family)) {
      const bool is_near = above != unlabelled && parts.of[above] == parts.of[child];
      divided[parts.of[child]].close(is_near ? number[above] : unlabelled, weight(family));
    }
  }
  return divided;
}

}  // namespace kinplace::detail
