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
  /// By entity. Empty where there are none.
  std::vector<Constraints> constraints{};
  int percent = 3;
  /// By entity, as in OldPlan. Empty where there is no old plan.
  Nodes old{};
  int moved_percent = 100;

  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(nodes.size()); }
  /// By make_plan, or replan where there is an old plan.
  [[nodiscard]] Nodes plan(PlanOptions options = {}) const;
  [[nodiscard]] Score score(const Nodes& node_of, PlanOptions options = {}) const;

  /// The cap on moved weight is one of them.
  [[nodiscard]] bool meets_constraints(const Nodes& node_of) const;
  [[nodiscard]] std::vector<std::int64_t> limits() const;
  [[nodiscard]] std::vector<std::int64_t> loads(const Nodes& node_of) const;
  [[nodiscard]] bool meets_limits(const Nodes& node_of) const;
  [[nodiscard]] std::int64_t total_weight() const;
  [[nodiscard]] std::int64_t moved_weight(const Nodes& node_of) const;
  [[nodiscard]] Figures figures(const Nodes& node_of) const;
  /// With hosts in the place of nodes.
  [[nodiscard]] Figures host_figures(const Nodes& node_of) const;

  void for_each_plan(const std::function<void(const Nodes&)>& visit) const;
};

/// Nodes named n0, n1 and so on, with `per_host` of them on each of the hosts h0, h1 and so on.
std::vector<Node> nodes_with(const std::vector<int>& speeds, int per_host = 1);

/// Few enough entities and nodes to try every plan, with any mix of speeds, hosts and constraints.
ClusterSample tiny_cluster_sample(std::mt19937_64& random);

/// Constraints of every kind on about one entity in `one_in`, and memory with `spare_percent` to
/// spare, all of which `witness` meets.
void plant_constraints(ClusterSample& cluster, const Nodes& witness, int one_in, int spare_percent,
                       std::mt19937_64& random);

}  // namespace kinplace::test
