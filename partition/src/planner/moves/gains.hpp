// The gain of every move. A vertex's affinity to a node is the weight of its nets that have another
// pin there, and a move gains the affinity to the new node minus that to the old one. For a plain
// graph that is the gain in edge cut.
//
// A vertex's affinities are worked out when they are first asked for, and are then kept in a cache
// whose size follows the pins. Nets that span very many nodes are left out, and a vertex keeps only
// its strongest links. So gains guide a search, and the placement's cost decides.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "planner/core/tally.hpp"
#include "planner/moves/placement.hpp"

namespace kinplace::detail {

/// Tells whether a net is left out of the gains, because its pins would all list very many nodes. A
/// large net that spans nearly all nodes would add the same to nearly every link anyway.
[[nodiscard]] inline bool is_wide(const Placement& placement, Net net) {
  const auto span = std::ssize(placement.shares(net));
  return span > 16 && (span > 128 || (8 * span >= 7 * std::int64_t{placement.goal().node_count()} &&
                                      placement.graph().pins(net).size() > 10'000));
}

/// A Placement that knows by how much each move would lower its cost.
class Gains {
 public:
  /// A vertex's affinity to another node than its own.
  struct Link {
    Weight weight;
    NodeId node;
  };

  /// Moving to a linked node gains `base + link.weight`, and to any other `base`.
  struct Row {
    Weight base;
    std::span<const Link> links;
  };

  /// What one thread needs to read rows.
  struct Reader {
    Tally<Weight> affinities;
    std::vector<Link> links;
    std::pmr::monotonic_buffer_resource arena;
  };

  Gains(const Hypergraph& graph, const Goal& goal, Assignment node_of);

  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] Reader& reader() { return readers_.local(); }

  /// Returns a row that is valid until the next move. Between moves, all threads may ask for rows.
  [[nodiscard]] Row row(Vertex vertex, Reader& reader) {
    if (std::atomic_ref(states_[vertex]).load(std::memory_order_acquire) != State::known) {
      compute_once(vertex, reader);
    }
    const Entry& entry = entries_[vertex];
    return {entry.base, {entry.links, static_cast<std::size_t>(entry.size)}};
  }
  /// Returns the vertex's row. Only serial code may call this overload.
  [[nodiscard]] Row row(Vertex vertex) { return row(vertex, own_reader_); }

  /// Moves one vertex. Returns the vertices that it made more attractive to move, with repeats.
  std::span<const Vertex> move(Vertex vertex, NodeId to);
  /// Moves distinct vertices in parallel, and adds those whose gains change to `touched`.
  void move_all(std::span<const Move> moves, Bitmap& touched);
  /// Moves every vertex that `node_of` places elsewhere.
  void adopt(const Assignment& node_of);
  void adopt(const Assignment& node_of, Bitmap& touched);

  /// Returns a count that grows with the time that single moves have taken.
  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  enum class State : std::uint8_t { unused, stale, computing, known };

  struct Entry {
    Weight base;
    Link* links;
    std::int32_t size;
    std::int32_t capacity;
  };

  void compute_once(Vertex vertex, Reader& reader);
  void compute(Vertex vertex, Reader& reader);
  [[nodiscard]] std::int32_t most_links(Vertex vertex) const;
  void change(Vertex vertex, NodeId node, Weight amount);
  void forget(Vertex vertex);
  void move_pin(Net net, Vertex vertex, NodeId from, NodeId to);
  Weight move_pins(std::span<const Move> moves, Net begin, Net end, Bitmap& touched);
  Weight move_ends(std::span<const Move> moves, Bitmap& touched);

  Placement placement_;
  std::vector<State> states_;
  Buffer<Entry> entries_;
  PerThread<Reader> readers_;
  Reader own_reader_;
  std::vector<Vertex> followers_;
  /// While a plain graph's vertices move together, 1 + the node to which each goes, or else 0.
  std::vector<NodeId> targets_;
  std::int64_t work_ = 0;
};

/// A move lists as followers no pins of a larger net than this, except the last on a node.
inline constexpr std::size_t largest_followed_net = 200;
/// With more pins of a net than this on a node, no short search takes the net off that node.
inline constexpr std::int32_t few_pins = 4;

}  // namespace kinplace::detail
