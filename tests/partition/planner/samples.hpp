#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/plan.hpp>

namespace kinplace::test {

/// A hierarchy in plain arrays, which the oracles read without the library's help.
struct Sample {
  static constexpr EntityIndex no_parent = -1;

  struct Family {
    EntityIndex parent = no_parent;
    std::vector<EntityIndex> children{};
    std::int64_t weight = 1;
  };

  std::vector<std::int64_t> weights{};
  std::vector<Family> families{};
  /// An array like `weights` for each weight beyond the first.
  std::vector<std::vector<std::int64_t>> further_weights{};

  [[nodiscard]] int weight_count() const { return 1 + static_cast<int>(further_weights.size()); }
  [[nodiscard]] const std::vector<std::int64_t>& column(int which) const {
    return which == 0 ? weights : further_weights[which - 1];
  }
  [[nodiscard]] EntityIndex size() const { return static_cast<EntityIndex>(weights.size()); }
  [[nodiscard]] Hierarchy build(const std::vector<Constraints>& constraints = {}) const;
};

struct Shape {
  EntityIndex entities = 0;
  int fewest_parents = 1;
  int most_parents = 1;
  std::int64_t lightest = 1;
  std::int64_t heaviest = 1;
  std::int64_t heaviest_family = 1;  ///< If above 1, family weights range from 0 to this.
  int groups = 0;                    ///< The number of families with no parent.
};

/// Draws an integer from `least` to `most`, the same with every standard library.
std::int64_t draw(std::mt19937_64& random, std::int64_t least, std::int64_t most);

/// Returns a random hierarchy in which each entity's parents are drawn from those before it.
Sample random_sample(const Shape& shape, std::mt19937_64& random);
/// Returns a tree, forest or DAG, with a random choice of weights and families with no parent.
Sample varied_sample(EntityIndex entities, std::mt19937_64& random);
/// Returns a grid graph, with a parentless family for each edge.
Sample grid(EntityIndex rows, EntityIndex columns);
/// Returns a graph on random points in a square, in which each has about `degree` near neighbours.
Sample geometric_graph(EntityIndex points, int degree, std::mt19937_64& random);

/// Labels the sets of entities that families connect within a node, by breadth-first search. The
/// labels are in the order of the sets' first entities.
std::vector<int> pieces_of(const Sample& sample, const std::vector<NodeId>& node_of);

struct Figures {
  std::int64_t splits = 0;
  std::int64_t strays = 0;
  std::int64_t max_load = 0;
  NodeId empty_nodes = 0;

  [[nodiscard]] std::int64_t traffic() const { return splits + strays; }
};

/// Computes a plan's figures directly from their definitions.
Figures figures_of(const Sample& sample, const std::vector<NodeId>& node_of, NodeId nodes);

std::int64_t limit_of(const std::vector<std::int64_t>& weights, NodeId nodes, int percent);

/// Returns the greatest load after placing the weights heaviest first, each on the lightest node.
std::int64_t greedy_peak(std::vector<std::int64_t> weights, NodeId nodes);

}  // namespace kinplace::test
