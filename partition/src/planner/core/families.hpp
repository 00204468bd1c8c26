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
  /// entities were listed.
  Families(const HierarchyData& data, Labels& vertices);

  [[nodiscard]] Vertex vertex_count() const { return static_cast<Vertex>(vertex_weights_.size()); }
  [[nodiscard]] const std::vector<Weight>& vertex_weights() const { return vertex_weights_; }
  [[nodiscard]] std::int64_t link_count() const { return std::ssize(children_); }

  [[nodiscard]] FamilyIndex count() const { return static_cast<FamilyIndex>(weights_.size()); }
  [[nodiscard]] Weight weight(FamilyIndex family) const { return weights_[family]; }
  /// `unlabelled` where there is none that could stray.
  [[nodiscard]] Vertex parent(FamilyIndex family) const { return parents_[family]; }
  /// Distinct, and at least one.
  [[nodiscard]] std::span<const Vertex> children(FamilyIndex family) const {
    return {children_.data() + offsets_[family], children_.data() + offsets_[family + 1]};
  }

  /// Null where the vertices may go anywhere.
  [[nodiscard]] const std::shared_ptr<const Rules>& rules() const { return rules_; }
  void set_rules(Rules rules);

  /// With a vertex for each label, without the unlabelled vertices, and without rules.
  [[nodiscard]] Families contract(const Labels& labels) const;
  /// The vertices of each part in their order, with what their families hold of it, and without
  /// rules.
  [[nodiscard]] std::vector<Families> divide(const Labels& parts) const;

 private:
  Families() = default;
  /// Ends the family whose children have been appended, if there are any.
  void close(Vertex parent, Weight weight);

  std::vector<Weight> vertex_weights_;
  std::vector<Weight> weights_;
  std::vector<Vertex> parents_;
  std::vector<std::int64_t> offsets_{0};
  std::vector<Vertex> children_;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace kinplace::detail
