#pragma once

#include <span>
#include <vector>

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// A hierarchy with its entities as vertices. Siblings get consecutive numbers, and roots the last
/// ones, so that passes over families read memory in order however the entities were listed.
class Families {
 public:
  /// Entities heavier than `heaviest` are left out, and appear as `unlabelled`.
  Families(const HierarchyData& data, Weight heaviest);

  /// The vertex of each entity.
  [[nodiscard]] const Labels& entities() const { return entities_; }
  [[nodiscard]] const std::vector<Weight>& vertex_weights() const { return weights_; }
  [[nodiscard]] std::int64_t link_count() const { return std::ssize(children_); }

  [[nodiscard]] FamilyIndex count() const { return data_.family_count(); }
  [[nodiscard]] Weight weight(FamilyIndex family) const { return data_.family_weights[family]; }
  /// `unlabelled` where there is none.
  [[nodiscard]] Vertex parent(FamilyIndex family) const {
    return data_.parents[family] == no_parent ? unlabelled : entities_.of[data_.parents[family]];
  }
  [[nodiscard]] std::span<const Vertex> children(FamilyIndex family) const {
    return {children_.data() + data_.child_offsets[family],
            children_.data() + data_.child_offsets[family + 1]};
  }

 private:
  const HierarchyData& data_;
  Labels entities_;
  std::vector<Weight> weights_;
  std::vector<Vertex> children_;
};

}  // namespace kinplace::detail
