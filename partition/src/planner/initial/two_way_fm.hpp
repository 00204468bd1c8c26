// Fiduccia and Mattheyses's local search on a bisection. A pass moves each vertex at most once,
// best gain first, and keeps the best prefix of its moves. It takes near-linear time in the pins.
// With two sides every gain is one number, which makes it several times faster than k-way search.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "planner/core/goal.hpp"
#include "planner/core/move_queue.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

/// Grows and refines bisections of one hypergraph. `sides` is a goal with two nodes.
class TwoWayFm {
 public:
  TwoWayFm(const Hypergraph& graph, const Goal& sides);

  /// Improves `sides` until a pass finds nothing, in at most five passes.
  [[nodiscard]] Candidate refine(Assignment sides, Random& random);

  /// Grows `side` from a random vertex, best gain first, and refines the result.
  [[nodiscard]] Candidate grow(NodeId side, Random& random);

 private:
  /// A net's pins on each side: how many, and the exclusive or of their numbers, which names the
  /// last one without a search.
  struct NetState {
    std::array<std::int32_t, 2> count{};
    std::array<Vertex, 2> pin_xor{};
  };

  void load(Assignment sides);
  void load_arcs();
  void load_nets();
  /// Returns the side's greatest load minus limit, with the vertex added unless it is `unlabelled`.
  [[nodiscard]] Weight excess(NodeId side, Vertex added = unlabelled) const;
  void shift_load(Vertex vertex, NodeId side, Weight sign);
  Candidate improve(Random& random);
  bool pass(Random& random);
  void enqueue_boundary(Random& random);
  [[nodiscard]] NodeId next_side() const;
  [[nodiscard]] Quality quality() const;
  template <bool requeue>
  void move(Vertex vertex);
  template <bool requeue>
  void adjust(Vertex vertex, Weight change);

  const Hypergraph& graph_;
  const Goal& goal_;
  Assignment sides_;
  /// The load minus the limit of each side, in the main weight and then in each column.
  std::vector<std::array<Weight, 2>> excess_;
  /// The total weight of each vertex's edges. Only a plain graph uses it.
  std::vector<Weight> volumes_;
  Weight cut_ = 0;
  std::vector<NetState> nets_;
  std::vector<Weight> gains_;
  std::vector<std::uint8_t> locked_;
  std::array<MoveQueue<Weight>, 2> queues_;
  std::vector<Vertex> moved_;
};

}  // namespace kinplace::detail
