// Makes smaller hypergraphs from larger ones, in parallel and in the layout of the original.
#pragma once

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// Returns the hypergraph with a vertex for each label, without the unlabelled vertices. Nets that
/// become identical are merged; they are found by a hash of their pins.
[[nodiscard]] Hypergraph contract(const Hypergraph& graph, const Labels& labels);

/// The hypergraphs that the parts of an assignment induce. A net keeps the pins that it has in a
/// part, so cutting a part further adds to the cost of the whole what it costs in the part.
class Subgraphs {
 public:
  Subgraphs(const Hypergraph& graph, const Labels& parts);

  /// Returns the part's vertices, in the order that they have in its hypergraph.
  [[nodiscard]] std::span<const Vertex> members(std::int32_t part) const { return members_[part]; }
  /// Returns the part's hypergraph, without rules. It takes time for that part's pins only.
  [[nodiscard]] Hypergraph extract(std::int32_t part) const;

 private:
  const Hypergraph& graph_;
  const Labels& parts_;
  RaggedArray<Vertex> members_;
  Buffer<Vertex> position_;  ///< The position of each vertex among the members of its part.
};

}  // namespace kinplace::detail
