#pragma once

#include <span>
#include <string_view>

#include <kinplace/partition/hierarchy.hpp>

#include "planner/constraints/constraint_problem.hpp"

namespace kinplace::detail {

/// Throws the ConflictError for a cause, and names the entities with their constraints.
class ConflictReporter {
 public:
  /// `vertices` has the vertex of each entity.
  ConflictReporter(const Hierarchy& hierarchy, const Labels& vertices)
      : hierarchy_(hierarchy), vertices_(vertices) {}

  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] Vertex vertex_of(EntityIndex entity) const { return vertices_.of[entity]; }
  [[nodiscard]] Vertex vertex_count() const { return vertices_.count; }

  [[noreturn]] void entities(std::string_view cause, std::span<const EntityIndex> entities,
                             Verdict verdict = Verdict::impossible) const;
  /// Throws the error for the entities of these vertices, and names them in that order.
  [[noreturn]] void vertices(std::string_view cause, std::span<const Vertex> vertices,
                             Verdict verdict = Verdict::impossible) const;

 private:
  const Hierarchy& hierarchy_;
  const Labels& vertices_;
};

}  // namespace kinplace::detail
