// The state of deep multilevel partitioning (Gottesbüren, Heuer, Sanders, Schulz and Seemaier,
// "Deep Multilevel Graph Partitioning"). A part stands for a range of nodes. Parts are bisected as
// the levels grow fine enough for them, so that every bisection is small however many nodes there
// are, and k-way refinement runs between the bisections.
#pragma once

#include <vector>

#include "planner/initial/bisection.hpp"

namespace kinplace::detail {

/// The nodes of a goal, divided into parts.
class Division {
 public:
  /// Makes one part of all nodes. Where there are more nodes than the weight needs, enough are used
  /// to leave the share `headroom` of their room free.
  Division(const Goal& goal, double headroom);
  /// Makes a complete division.
  explicit Division(const Goal& goal) : goal_(&goal) {}

  /// Tells whether the parts are the goal's nodes, with their numbers.
  [[nodiscard]] bool is_complete() const { return parts_.empty(); }
  [[nodiscard]] NodeId part_count() const {
    return is_complete() ? goal_->node_count() : static_cast<NodeId>(parts_.size());
  }
  /// Returns the goal for the parts. Its limits leave some room for the bisections to come.
  [[nodiscard]] Goal goal_for(const Hypergraph& graph) const;

  /// Bisects all parts in parallel, and returns the new part of each vertex.
  Assignment bisect_parts(const Hypergraph& graph, Assignment part_of,
                          const BisectionEffort& effort, Random& random);

 private:
  struct NodeRange {
    NodeId first;
    NodeId end;

    [[nodiscard]] NodeId size() const { return end - first; }
  };

  [[nodiscard]] NodeRange needed_nodes(NodeRange nodes, Weight load) const;
  [[nodiscard]] Goal share_room(const VertexData& vertices, std::span<const NodeRange> parts) const;
  /// Returns the one or two ranges that take the place of the part's, and fills in `sides`.
  std::vector<NodeRange> halve(const Hypergraph& part, NodeRange nodes,
                               const BisectionEffort& effort, const Random& random,
                               Assignment& sides) const;

  const Goal* goal_;
  double headroom_ = 0;
  std::vector<NodeRange> parts_;
};

}  // namespace kinplace::detail
