#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/moves/gains.hpp"

namespace kinplace::detail {

/// Makes moves that leave nodes connected. The hypergraph is in the general layout.
class ConnectedMoves {
 public:
  explicit ConnectedMoves(Gains& gains);

  /// Moves a vertex to a node that it is linked to, with the vertices that it would cut off from
  /// the rest of its node. Returns false, and moves nothing, if a short search cannot tell which
  /// those are, if the node would be left empty, or if a rule would break.
  bool move(Vertex vertex, NodeId to);
  /// Moves a whole piece, unless a rule would break.
  bool move_piece(std::span<const Vertex> piece, NodeId to);
  /// Takes back the last move.
  void undo();
  /// Returns the vertices that the last move made more attractive to move.
  [[nodiscard]] std::span<const Vertex> followers() const { return followers_; }

 private:
  enum class Reach { closed, joins_main, too_far };

  bool find_cut_off(Vertex vertex);
  Reach search_from(Net first, Vertex vertex, std::int32_t& open_nets);
  bool follow_nets(Vertex pin, std::int32_t& open_nets);

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  /// Each search has a number of its own, and marks what it reaches with it.
  std::vector<std::int64_t> net_marks_;
  std::vector<std::int64_t> vertex_marks_;
  std::int64_t search_ = 0;
  /// The mark of the moving vertex's own nets until a search reaches them.
  std::int64_t open_mark_ = 0;
  std::vector<Net> queue_;
  std::vector<Vertex> group_;
  std::vector<Vertex> moved_;
  std::vector<Vertex> followers_;
  NodeId from_ = 0;
};

}  // namespace kinplace::detail
