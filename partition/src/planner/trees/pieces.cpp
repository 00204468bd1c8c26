#include "planner/trees/pieces.hpp"

#include <utility>

namespace kinplace::detail {
namespace {

constexpr std::int64_t work_per_position = 8;
constexpr std::int64_t least_work = 100'000;

}  // namespace

Pieces::Pieces(const Forest& forest)
    : forest_(forest),
      subtree_(forest.weight),
      piece_at_(forest.size(), attached),
      work_left_(work_per_position * forest.size() + least_work) {}

void Pieces::gather(Position position) {
  if (piece_at_[position] == attached) {
    subtree_[forest_.parent[position]] += subtree_[position];
  }
}

Weight Pieces::attached_weight(const Forest::Brood& brood) const {
  Weight weight = 0;
  for (const Position member : brood.members()) {
    weight += piece_at_[member] == attached ? subtree_[member] : 0;
  }
  return weight;
}

SubtreePool Pieces::shelve(const Forest::Brood& brood) const {
  std::vector<SubtreePool::Item> items;
  items.reserve(brood.end - brood.first);
  for (const Position member : brood.members()) {
    if (piece_at_[member] == attached && subtree_[member] > 0) {
      items.push_back({subtree_[member], member});
    }
  }
  return SubtreePool(std::move(items));
}

PieceIndex Pieces::cut(std::vector<Position> tops) {
  Weight weight = 0;
  for (const Position top : tops) {
    piece_at_[top] = count();
    weight += subtree_[top];
  }
  if (const Position parent = forest_.parent[tops.front()]; parent != Forest::no_position) {
    subtree_[parent] -= weight;
  }
  pieces_.push_back({std::move(tops), weight});
  return count() - 1;
}

std::optional<PieceIndex> Pieces::carve_below(Position top, Weight least, Weight room) {
  Find best;
  search_below({top}, room, best);
  if (best.weight == 0 || best.weight < least) {
    return std::nullopt;
  }
  return cut_deep(std::move(best), top);
}

std::optional<PieceIndex> Pieces::split(PieceIndex piece, Weight room) {
  if (work_left_ <= 0) {
    return std::nullopt;
  }
  std::vector<SubtreePool::Item> tops;
  for (const Position top : pieces_[piece].tops) {
    tops.push_back({subtree_[top], top});
  }
  work_left_ -= std::ssize(tops);
  Find best;
  offer(SubtreePool(std::move(tops)), room, best);
  search_below(pieces_[piece].tops, room, best);
  if (best.weight == 0) {
    return std::nullopt;
  }
  pieces_[piece].weight -= best.weight;
  const PieceIndex part = cut_deep(std::move(best), Forest::no_position);
  std::erase_if(pieces_[piece].tops, [&](Position top) { return piece_at_[top] != piece; });
  return part;
}

std::vector<NodeId> Pieces::spread(const std::vector<NodeId>& node_of_piece) const {
  std::vector<NodeId> node_at(forest_.size());
  for (Position position = 0; position < forest_.size(); ++position) {
    const PieceIndex piece = piece_at_[position];
    node_at[position] =
        piece == attached ? node_at[forest_.parent[position]] : node_of_piece[piece];
  }
  return node_at;
}

void Pieces::offer(SubtreePool pool, Weight room, Find& best) {
  const SubtreePool::Subset subset = pool.fullest_subset(room);
  if (subset.weight > best.weight) {
    best = {pool.take(subset), subset.weight};
  }
}

// A subtree within `room` is offered whole, so only heavier ones can hold anything better.
void Pieces::search_below(std::vector<Position> pending, Weight room, Find& best) {
  while (!pending.empty() && best.weight < room && work_left_ > 0) {
    const Position position = pending.back();
    pending.pop_back();
    if (subtree_[position] <= room) {
      continue;
    }
    for (const Forest::Brood& brood : forest_.broods_of(position)) {
      work_left_ -= brood.end - brood.first;
      if (attached_weight(brood) > best.weight) {
        offer(shelve(brood), room, best);
      }
      for (const Position member : brood.members()) {
        if (piece_at_[member] == attached && subtree_[member] > room) {
          pending.push_back(member);
        }
      }
    }
  }
}

/// Cuts, and lightens every ancestor up to `ceiling` or to the top of the piece that held the find.
PieceIndex Pieces::cut_deep(Find find, Position ceiling) {
  const bool was_top = piece_at_[find.tops.front()] != attached;
  Position ancestor = forest_.parent[find.tops.front()];
  const PieceIndex piece = cut(std::move(find.tops));
  if (was_top) {
    subtree_[ancestor] += find.weight;  // it had left its parent before
    return piece;
  }
  while (ancestor != ceiling && piece_at_[ancestor] == attached) {
    ancestor = forest_.parent[ancestor];
    subtree_[ancestor] -= find.weight;
  }
  return piece;
}

}  // namespace kinplace::detail
