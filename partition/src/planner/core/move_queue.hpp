#pragma once

#include <cstdint>
#include <vector>

#include "planner/core/hypergraph.hpp"

namespace kinplace::detail {

/// A max-heap of vertices whose keys can change. Among equal keys the latest comes first, which
/// keeps a search in one region (Hagen, Huang and Kahng). Its order is the same with every
/// standard library, and it allocates nothing per vertex, unlike Boost's mutable heaps.
template <class Key>
class MoveQueue {
 public:
  /// The queue grows if a vertex is beyond `vertices`.
  explicit MoveQueue(Vertex vertices = 0) : position_(vertices, absent) {}

  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] Vertex top() const { return heap_.front().vertex; }
  [[nodiscard]] Key top_key() const { return heap_.front().key; }

  /// Inserts the vertex, or changes its key.
  void set(Vertex vertex, Key key) {
    if (vertex >= std::ssize(position_)) {
      position_.resize(2 * std::size_t(vertex) + 1, absent);
    }
    if (position_[vertex] == absent) {
      position_[vertex] = static_cast<std::int32_t>(heap_.size());
      heap_.emplace_back();
    }
    settle(position_[vertex], {key, vertex, ++clock_});
  }

  Vertex pop() {
    const Vertex vertex = top();
    const Entry last = heap_.back();
    heap_.pop_back();
    if (!heap_.empty()) {
      settle(0, last);
    }
    position_[vertex] = absent;
    return vertex;
  }

  void clear() {
    for (const Entry& entry : heap_) {
      position_[entry.vertex] = absent;
    }
    heap_.clear();
    clock_ = 0;
  }

 private:
  static constexpr std::int32_t absent = -1;

  struct Entry {
    Key key;
    Vertex vertex;
    std::uint32_t time;

    [[nodiscard]] bool before(const Entry& other) const {
      return key > other.key || (key == other.key && time > other.time);
    }
  };

  void place(std::size_t index, const Entry& entry) {
    heap_[index] = entry;
    position_[entry.vertex] = static_cast<std::int32_t>(index);
  }

  void settle(std::size_t hole, const Entry& entry) {
    while (hole > 0 && entry.before(heap_[(hole - 1) / 2])) {
      place(hole, heap_[(hole - 1) / 2]);
      hole = (hole - 1) / 2;
    }
    for (std::size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
      child += child + 1 < heap_.size() && heap_[child + 1].before(heap_[child]) ? 1 : 0;
      if (!heap_[child].before(entry)) {
        break;
      }
      place(hole, heap_[child]);
      hole = child;
    }
    place(hole, entry);
  }

  std::vector<Entry> heap_;
  std::vector<std::int32_t> position_;
  std::uint32_t clock_ = 0;
};

}  // namespace kinplace::detail
