#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/moves/placement.hpp"

namespace kinplace::detail {

/// A Placement that knows by how much each move would lower the cost. A vertex's gains are worked
/// out when first asked for and then kept current, in a cache whose size follows the pins.
///
/// Nets that reach very many nodes are left out of the gains, since each of their pins would
/// list all those nodes. So gains guide a search, and the placement's cost decides.
class Gains {
 public:
  /// A node that a vertex's nets reach, and the weight of those nets.
  struct Link {
    Weight weight;
    NodeId node;
  };

  /// Moving to a linked node gains `base + link.weight`, and to any other `base`.
  struct Row {
    Weight base;
    std::span<const Link> links;
  };

  Gains(const Hypergraph& graph, const Goal& goal, Assignment node_of);

  [[nodiscard]] const Placement& placement() const { return placement_; }

  /// Valid until the next call of any other method.
  [[nodiscard]] Row row(Vertex vertex) {
    if (entries_[vertex].size == unknown) {
      compute(vertex);
    }
    const Entry& entry = entries_[vertex];
    return {entry.base, {links_.data() + entry.first, static_cast<std::size_t>(entry.size)}};
  }

  void move(Vertex vertex, NodeId to);
  /// Moves, and lists the vertices that the move made more attractive to move, with repeats.
  std::span<const Vertex> move_and_list(Vertex vertex, NodeId to);
  /// Moves every vertex that `node_of` places elsewhere.
  void adopt(const Assignment& node_of);

  /// Grows with the time that all calls have taken, and is the same in every run.
  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  static constexpr std::int16_t unknown = -1;

  struct Entry {
    Weight base = 0;
    std::uint32_t first = 0;
    std::int16_t size = unknown;
    std::int16_t capacity = 0;
  };

  template <bool list>
  void apply(Vertex vertex, NodeId to);
  bool is_ignored_after_move(Net net);
  void list_followers(Net net, const Placement::Share& left, const Placement::Share& joined);
  void compute(Vertex vertex);
  void store(Entry& entry);
  void change_link(Vertex vertex, NodeId node, Weight change);

  Placement placement_;
  std::vector<bool> ignored_;  ///< By net.
  std::vector<Entry> entries_;
  std::vector<Link> links_;
  std::vector<Weight> weight_to_;  ///< By node; all zero between calls.
  std::vector<NodeId> linked_;
  std::vector<Vertex> listed_;
  std::int64_t work_ = 0;
};

}  // namespace kinplace::detail
