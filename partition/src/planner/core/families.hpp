#pragma once

#include <memory>
#include <span>
#include <vector>

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// A hierarchy, or a part of one, over vertices.
class Families {
 public:
  /// Makes a vertex of each entity, and says which in `vertices`. Siblings get consecutive numbers,
  /// and roots the last ones, so that passes over families read memory in order however the
  /// entities were listed. Where no family has a parent, the entities keep their numbers. `data`
  /// must outlive the families.
  Families(const HierarchyData& data, VertexData entities, Labels& vertices);

  [[nodiscard]] Vertex vertex_count() const { return vertices_.count(); }
  [[nodiscard]] const VertexData& vertices() const { return vertices_; }
  [[nodiscard]] const std::vector<Weight>& vertex_weights() const { return vertices_.weights; }
  [[nodiscard]] std::int64_t link_count() const { return std::ssize(children_); }

  [[nodiscard]] FamilyIndex count() const { return static_cast<FamilyIndex>(weights_.size()); }
  [[nodiscard]] Weight weight(FamilyIndex family) const { return weights_[family]; }
  /// Returns the family's parent, or `unlabelled` if it has none that could stray.
  [[nodiscard]] Vertex parent(FamilyIndex family) const { return parents_[family]; }
  /// Returns the family's children, which are distinct. There is at least one.
  [[nodiscard]] std::span<const Vertex> children(FamilyIndex family) const {
    return {children_.data() + offsets_[family], children_.data() + offsets_[family + 1]};
  }

  /// Tells whether any family has a parent.
  [[nodiscard]] bool has_parents() const { return has_parents_; }

  /// Returns null if the vertices may go anywhere.
  [[nodiscard]] const std::shared_ptr<const Rules>& rules() const { return vertices_.rules; }
  void set_rules(Rules rules);

  /// Returns the families with a weight of 1 for those that have none.
  [[nodiscard]] Families with_positive_weights() const;
  /// Returns the families over a vertex for each label, without the unlabelled vertices.
  [[nodiscard]] Families contract(const Labels& labels) const;
  /// Returns the families restricted to each part, without rules. The vertices keep their order.
  [[nodiscard]] std::vector<Families> divide(const Labels& parts) const;

 private:
  struct Arrays;

  Families(VertexData vertices, Arrays arrays);
  /// Gives siblings consecutive numbers, and roots the last ones.
  void renumber(Labels& vertices);

  VertexData vertices_;
  bool has_parents_;
  /// The arrays that are not borrowed from the hierarchy. Copies share them.
  std::shared_ptr<const Arrays> own_;
  std::span<const Weight> weights_;
  std::span<const Vertex> parents_;
  std::span<const std::int64_t> offsets_;
  std::span<const Vertex> children_;
};

}  // namespace kinplace::detail
