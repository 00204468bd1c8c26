#pragma once

#include <functional>
#include <optional>

#include <kinplace/partition.hpp>

#include "partition/planner/samples.hpp"

namespace kinplace::test {

using Nodes = std::vector<NodeId>;

/// A sample on a machine, with oracles that follow the definitions and use nothing of the library.
/// Speeds are whole numbers, and every node has a host.
struct ClusterSample {
  Sample sample{};
  std::vector<Node> nodes{};
  /// The constraints of each entity. It is empty if there are none.
  std::vector<Constraints> constraints{};
  int percent = 3;
  /// The previous node of each entity, as in OldPlan. It is empty if there is no old plan.
  Nodes old{};
  int moved_percent = 100;

  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(nodes.size()); }
  /// Plans with make_plan, or with replan if there is an old plan.
  [[nodiscard]] Nodes plan(PlanOptions options = {}) const;
  [[nodiscard]] Score score(const Nodes& node_of, PlanOptions options = {}) const;

  /// Tells whether the plan meets all hard constraints, including the cap on moved weight.
  [[nodiscard]] bool meets_constraints(const Nodes& node_of) const;
  [[nodiscard]] std::vector<std::int64_t> limits(int which = 0) const;
  [[nodiscard]] std::vector<std::int64_t> loads(const Nodes& node_of, int which = 0) const;
  /// These two look at every weight.
  [[nodiscard]] bool meets_limits(const Nodes& node_of) const;
  [[nodiscard]] bool meets_least_loads(const Nodes& node_of, int least_percent) const;
  [[nodiscard]] std::int64_t total_speed() const;
  [[nodiscard]] std::int64_t total_weight(int which = 0) const;
  [[nodiscard]] std::int64_t moved_weight(const Nodes& node_of) const;
  [[nodiscard]] Figures figures(const Nodes& node_of) const;
  /// Returns the figures with each host counted as one node.
  [[nodiscard]] Figures host_figures(const Nodes& node_of) const;

  void for_each_plan(const std::function<void(const Nodes&)>& visit) const;
};

/// Returns nodes named n0, n1 and so on, with `per_host` of them on each host h0, h1 and so on.
std::vector<Node> nodes_with(const std::vector<int>& speeds, int per_host = 1);

/// Returns a case small enough to try every plan, with random speeds, hosts and constraints.
ClusterSample tiny_cluster_sample(std::mt19937_64& random);

/// Draws `count` weights of different kinds and scales for each entity. Returns a plan that gives
/// every node exactly its share of each, and that pays no heed to families.
Nodes plant_weights(ClusterSample& cluster, int count, std::mt19937_64& random);

/// Returns a grid, a tree or a DAG, by `kind` modulo 3, of about a thousand entities of weight 1.
/// Its nodes have random speeds and hosts.
ClusterSample varied_cluster_sample(int kind, std::mt19937_64& random);

/// Adds constraints of every kind to about one entity in `one_in`, and gives the nodes memory with
/// `spare_percent` to spare, such that the plan `witness` meets them all.
void plant_constraints(ClusterSample& cluster, const Nodes& witness, int one_in, int spare_percent,
                       std::mt19937_64& random);

}  // namespace kinplace::test
