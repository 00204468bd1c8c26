// Incremental maximum flow, by Boost.Graph's Boykov-Kolmogorov algorithm. The residual capacities
// are kept between calls, so each call has to find only the additional flow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/graph/compressed_sparse_row_graph.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

using Point = std::int32_t;

inline constexpr Point source = 0;
inline constexpr Point sink = 1;

/// A network whose flow only grows, as more points are tied to its two terminals.
class FlowNetwork {
 public:
  /// This capacity exceeds every finite cut, and leaves room to add any flow without overflow.
  static constexpr Weight unbounded = Weight{1} << 62;

  /// An arc and its reverse.
  struct Pipe {
    Point from;
    Point to;
    Weight forward;
    Weight backward = 0;
  };

  /// A terminal has at most one pipe to each point, and none to the other terminal.
  FlowNetwork(Point points, std::span<const Pipe> pipes);

  [[nodiscard]] Point size() const { return static_cast<Point>(num_vertices(graph_)); }

  /// Lifts the bound on the pipe between a point and a terminal.
  void tie(Point point, Point terminal);
  /// Raises the flow to the maximum, and returns by how much.
  Weight augment();

  /// Calls `visit(neighbour, open)`, where `open` says whether `terminal`'s side of every minimum
  /// cut that holds the point holds the neighbour too.
  template <class Visit>
  void for_each_neighbour(Point point, Point terminal, Visit visit) const {
    for (auto [arc, end] = out_edges(Index(point), graph_); arc != end; ++arc) {
      const Arc used = terminal == source ? *arc : reverses_[arc->idx];
      visit(static_cast<Point>(target(*arc, graph_)), residuals_[used.idx] > 0);
    }
  }

 private:
  using Index = std::uint32_t;
  using Graph =
      boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                         boost::no_property, Index, Index>;
  using Arc = Graph::edge_descriptor;

  Graph graph_;
  std::vector<Arc> reverses_;
  std::vector<Weight> residuals_;
};

}  // namespace kinplace::detail
