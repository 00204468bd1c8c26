#include "planner/refinement/connected_moves.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

ConnectedMoves::ConnectedMoves(Gains& gains)
    : gains_(gains),
      placement_(gains.placement()),
      graph_(placement_.graph()),
      net_marks_(graph_.net_count(), 0),
      vertex_marks_(graph_.vertex_count(), 0) {}

bool ConnectedMoves::move(Vertex vertex, NodeId to) {
  return find_cut_off(vertex) &&
         std::ssize(group_) < placement_.loads().size(placement_.node_of(vertex)) &&
         move_piece(group_, to);
}

bool ConnectedMoves::move_piece(std::span<const Vertex> piece, NodeId to) {
  from_ = placement_.node_of(piece.front());
  moved_.clear();
  followers_.clear();
  for (const Vertex vertex : piece) {
    if (!placement_.permits(vertex, to)) {
      undo();
      return false;
    }
    const std::span<const Vertex> followers = gains_.move(vertex, to);
    followers_.insert(followers_.end(), followers.begin(), followers.end());
    moved_.push_back(vertex);
  }
  return true;
}

void ConnectedMoves::undo() {
  for (; !moved_.empty(); moved_.pop_back()) {
    gains_.move(moved_.back(), from_);
  }
}

/// Collects the vertex and all that its move would cut off, by searching its node from each of its
/// nets. The first search that does not end, or else the last, is in the main part, which stays.
/// Returns false if it cannot tell which part that is.
bool ConnectedMoves::find_cut_off(Vertex vertex) {
  group_.assign(1, vertex);
  open_mark_ = ++search_;
  std::int32_t open_nets = 0;
  for (const Net net : graph_.nets(vertex)) {
    if (placement_.share(net, placement_.node_of(vertex)).count > 1) {
      net_marks_[net] = open_mark_;
      ++open_nets;
    }
  }
  bool has_main = false;
  for (const Net net : graph_.nets(vertex)) {
    if (net_marks_[net] != open_mark_) {
      continue;
    }
    const std::size_t size = group_.size();
    std::int32_t never = graph_.net_count() + 1;
    const Reach reach = search_from(net, vertex, has_main ? never : open_nets);
    if (reach == Reach::too_far && std::exchange(has_main, true)) {
      return false;
    }
    group_.resize(reach == Reach::closed ? group_.size() : size);
  }
  return true;
}

/// Appends the vertices that it reaches to the group. It gives up when no open net is left.
ConnectedMoves::Reach ConnectedMoves::search_from(Net first, Vertex vertex,
                                                  std::int32_t& open_nets) {
  constexpr std::int64_t most_pins = 4000;
  const NodeId node = placement_.node_of(vertex);
  vertex_marks_[vertex] = net_marks_[first] = ++search_;
  --open_nets;
  queue_.assign(1, first);
  std::int64_t pins = 0;
  for (std::size_t next = 0; next < queue_.size();) {
    const Net net = queue_[next++];
    pins += std::ssize(graph_.pins(net));
    if (open_nets == 0 || pins > most_pins) {
      return Reach::too_far;
    }
    for (const Vertex pin : graph_.pins(net)) {
      if (placement_.node_of(pin) != node ||
          std::exchange(vertex_marks_[pin], search_) == search_) {
        continue;
      }
      group_.push_back(pin);
      pins += graph_.degree(pin);
      if (!follow_nets(pin, open_nets)) {
        return Reach::joins_main;
      }
    }
  }
  return Reach::closed;
}

/// Queues the pin's nets. Returns false if an earlier search, which did not end, has reached one.
bool ConnectedMoves::follow_nets(Vertex pin, std::int32_t& open_nets) {
  for (const Net net : graph_.nets(pin)) {
    if (net_marks_[net] > open_mark_ && net_marks_[net] < search_) {
      return false;
    }
    open_nets -= net_marks_[net] == open_mark_ ? 1 : 0;
    if (std::exchange(net_marks_[net], search_) != search_) {
      queue_.push_back(net);
    }
  }
  return true;
}

}  // namespace kinplace::detail
