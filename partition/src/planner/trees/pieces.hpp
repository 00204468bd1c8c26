// Records the cuts in a forest and the subtree weights that they leave. To fill a given room, it
// searches the subtrees that are too heavy for it for a set of siblings that fits. All searches
// share a work budget that is linear in the size of the forest.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/trees/forest.hpp"
#include "planner/trees/subtree_pool.hpp"

namespace kinplace::detail {

using PieceIndex = std::int32_t;

/// A forest as it is cut into pieces. A piece is some members of one brood, or a root, with all
/// that is still attached below them.
class Pieces {
 public:
  explicit Pieces(const Forest& forest);

  [[nodiscard]] PieceIndex count() const { return static_cast<PieceIndex>(pieces_.size()); }
  [[nodiscard]] Weight weight(PieceIndex piece) const { return pieces_[piece].weight; }

  /// Returns the weight of a position and of what is attached below it, as far as it is gathered.
  [[nodiscard]] Weight subtree(Position position) const { return subtree_[position]; }
  /// Adds a position's subtree, unless it is cut off, to its parent's. Call it bottom-up.
  void gather(Position position);

  [[nodiscard]] Weight attached_weight(const Forest::Brood& brood) const;
  /// Returns a pool of the brood's members that are attached and weigh something.
  [[nodiscard]] SubtreePool shelve(const Forest::Brood& brood) const;

  /// Makes a piece of `tops`, which are siblings or one root. Their weight is subtracted from their
  /// parent's subtree, but not from higher ancestors.
  PieceIndex cut(std::vector<Position> tops);

  /// Cuts the heaviest piece within `room` that it finds anywhere below `top`, which has not been
  /// gathered yet. Nothing is cut unless that piece weighs at least `least`.
  std::optional<PieceIndex> carve_below(Position top, Weight least, Weight room);

  /// Cuts the heaviest part within `room` that it finds from a piece heavier than that.
  std::optional<PieceIndex> split(PieceIndex piece, Weight room);

  /// Returns a node for every position, given the node of each piece.
  [[nodiscard]] std::vector<NodeId> spread(const std::vector<NodeId>& node_of_piece) const;

 private:
  static constexpr PieceIndex attached = -1;

  struct Piece {
    std::vector<Position> tops;
    Weight weight = 0;
  };

  struct Find {
    std::vector<Position> tops;
    Weight weight = 0;
  };

  void offer(SubtreePool pool, Weight room, Find& best);
  void search_below(std::vector<Position> pending, Weight room, Find& best);
  PieceIndex cut_deep(Find find, Position ceiling);

  const Forest& forest_;
  std::vector<Weight> subtree_;
  std::vector<PieceIndex> piece_at_;  ///< The piece of each top; other positions are `attached`.
  std::vector<Piece> pieces_;
  std::int64_t work_left_;  ///< This budget keeps all searches together linear in the forest.
};

}  // namespace kinplace::detail
