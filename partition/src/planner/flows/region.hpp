// Builds the flow problem for a pair of nodes. A bounded breadth-first search collects the vertices
// near their cut, and the nets of those vertices become Lawler's network. The rest of each node is
// contracted into a terminal. It takes time for the region's nets only.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "planner/flows/balanced_cut.hpp"
#include "planner/moves/placement.hpp"

namespace kinplace::detail {

/// The nodes that the source and the sink stand for.
using NodePair = std::array<NodeId, 2>;

/// The vertices near the cut between two nodes. A cut of their network that is cheaper by some
/// amount lowers the cost of the placement by just that amount.
class Region {
 public:
  explicit Region(const Placement& placement);

  /// Grows the region from nets that span both nodes. Each node keeps a vertex outside it.
  [[nodiscard]] CutProblem around(const NodePair& nodes, std::span<const Net> cut_nets);

  /// Returns the vertex of each point of the latest problem, with `unlabelled` for the terminals.
  [[nodiscard]] std::span<const Vertex> vertices() const { return vertices_; }

 private:
  /// A net's pins in the region.
  struct Inside {
    Net net;
    std::array<std::int32_t, 2> pins{};
    Point entry = 0;
    Point exit = 0;
  };

  std::vector<Vertex> grow(NodeId node, NodeId other, std::span<const Net> cut_nets);
  void count_pins(Point first_of_sink_side);
  void add_net(const NodePair& nodes, Inside& inside, CutProblem& problem) const;
  void add_pins(CutProblem& problem);

  const Placement& placement_;
  const Hypergraph& graph_;
  std::vector<Vertex> vertices_;
  std::vector<Inside> nets_;
  /// Indices into `nets_`, all `unlabelled` between calls.
  std::vector<std::int32_t> index_of_net_;
  std::vector<std::int32_t> vertex_visits_;
  std::vector<std::int32_t> net_visits_;
  std::int32_t visit_ = 0;
};

}  // namespace kinplace::detail
