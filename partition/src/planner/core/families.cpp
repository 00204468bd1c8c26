#include "planner/core/families.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/prefetch.hpp"

namespace kinplace::detail {

struct Families::Arrays {
  std::vector<Weight> weights;
  std::vector<Vertex> parents;
  RaggedArray<Vertex> children;

  /// Ends the family whose children have been appended, if there are any.
  void close(Vertex parent, Weight weight) {
    if (std::ssize(children.items) > children.offsets.back()) {
      children.close();
      parents.push_back(parent);
      weights.push_back(weight);
    }
  }
};

Families::Families(const HierarchyData& data, VertexData entities, Labels& vertices)
    : vertices_(std::move(entities)),
      has_parents_(data.family_count() > 0 && data.parents.front() != no_parent),
      weights_(data.family_weights),
      parents_(data.parents),
      offsets_(data.child_offsets),
      children_(data.child_list) {
  static_assert(no_parent == unlabelled);
  if (has_parents_) {
    renumber(vertices);
  } else {
    vertices = Labels::select(vertex_count(), [](Vertex) { return true; });
  }
}

Families::Families(VertexData vertices, Arrays arrays)
    : vertices_(std::move(vertices)),
      has_parents_(std::ranges::count(arrays.parents, unlabelled) < std::ssize(arrays.parents)),
      own_(std::make_shared<const Arrays>(std::move(arrays))),
      weights_(own_->weights),
      parents_(own_->parents),
      offsets_(own_->children.offsets),
      children_(own_->children.items) {}

void Families::renumber(Labels& vertices) {
  vertices = {.of = std::vector<Vertex>(vertex_count(), unlabelled)};
  Buffer<EntityIndex> entities(vertex_count());
  const auto vertex_of = [&](EntityIndex entity) {
    if (vertices.of[entity] == unlabelled) {
      entities[vertices.count] = entity;
      vertices.of[entity] = vertices.count++;
    }
    return vertices.of[entity];
  };
  Arrays arrays;
  arrays.children.items.resize(children_.size());
  for (std::size_t link = 0; link < children_.size(); ++link) {
    prefetch_ahead(vertices.of, children_, link);
    arrays.children.items[link] = vertex_of(children_[link]);
  }
  for (EntityIndex entity = vertex_count() - 1; entity >= 0; --entity) {
    vertex_of(entity);
  }
  arrays.parents = Labels{{parents_.begin(), parents_.end()}}.expand(vertices.of);
  vertices_ = vertices_.select(entities);
  own_ = std::make_shared<const Arrays>(std::move(arrays));
  parents_ = own_->parents;
  children_ = own_->children.items;
}

void Families::set_rules(Rules rules) {
  vertices_.rules = rules.empty() ? nullptr : std::make_shared<const Rules>(std::move(rules));
}

Families Families::with_positive_weights() const {
  if (std::ranges::find(weights_, 0) == weights_.end()) {
    return *this;
  }
  Arrays copy{{weights_.begin(), weights_.end()},
              {parents_.begin(), parents_.end()},
              {{offsets_.begin(), offsets_.end()}, {children_.begin(), children_.end()}}};
  std::ranges::replace(copy.weights, 0, 1);
  return {vertices_, std::move(copy)};
}

Families Families::contract(const Labels& labels) const {
  Arrays coarse;
  coarse.children.items.reserve(children_.size());
  std::vector<FamilyIndex> last_family_of(labels.count, unlabelled);
  for (FamilyIndex family = 0; family < count(); ++family) {
    for (const Vertex child : children(family)) {
      const Vertex vertex = labels.of[child];
      if (vertex != unlabelled && std::exchange(last_family_of[vertex], family) != family) {
        coarse.children.items.push_back(vertex);
      }
    }
    const Vertex above = parent(family) == unlabelled ? unlabelled : labels.of[parent(family)];
    const bool can_stray = above != unlabelled && last_family_of[above] != family;
    coarse.close(can_stray ? above : unlabelled, weight(family));
  }
  return {vertices_.contract(labels), std::move(coarse)};
}

std::vector<Families> Families::divide(const Labels& parts) const {
  std::vector<Arrays> arrays(parts.count);
  const RaggedArray<Vertex> members = parts.members();
  std::vector<Vertex> number(vertex_count());
  for (Vertex at = 0; at < vertex_count(); ++at) {
    const Vertex vertex = members.items[at];
    number[vertex] = static_cast<Vertex>(at - members.offsets[parts.of[vertex]]);
  }
  for (FamilyIndex family = 0; family < count(); ++family) {
    for (const Vertex child : children(family)) {
      arrays[parts.of[child]].children.items.push_back(number[child]);
    }
    const Vertex above = parent(family);
    for (const Vertex child : children(family)) {
      const bool is_near = above != unlabelled && parts.of[above] == parts.of[child];
      arrays[parts.of[child]].close(is_near ? number[above] : unlabelled, weight(family));
    }
  }
  std::vector<Families> divided;
  divided.reserve(parts.count);
  for (std::int32_t part = 0; part < parts.count; ++part) {
    divided.push_back({vertices_.select(members[part]), std::move(arrays[part])});
  }
  return divided;
}

}  // namespace kinplace::detail
