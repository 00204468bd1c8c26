#include "partition/planner/brute_force.hpp"

#include <algorithm>
#include <utility>

#include <gtest/gtest.h>

namespace kinplace::test {
namespace {

/// The best that any plan of a sample achieves, in the planner's order of priority.
struct Reach {
  bool constraints = false;
  bool limits = false;
  std::optional<std::pair<NodeId, std::int64_t>> empty_nodes_and_cost{};
};

std::pair<NodeId, std::int64_t> rank(const Figures& figures, Objective objective) {
  return {figures.empty_nodes,
          objective == Objective::traffic ? figures.traffic() : figures.splits};
}

Reach try_every_plan(const ClusterSample& cluster, Objective objective) {
  Reach reach;
  cluster.for_each_plan([&](const Nodes& node_of) {
    if (!cluster.meets_constraints(node_of)) {
      return;
    }
    reach.constraints = true;
    if (cluster.meets_limits(node_of)) {
      const auto found = rank(cluster.figures(node_of), objective);
      reach.limits = true;
      reach.empty_nodes_and_cost = std::min(reach.empty_nodes_and_cost.value_or(found), found);
    }
  });
  return reach;
}

}  // namespace

bool expect_as_brute_force(const ClusterSample& cluster, Objective objective) {
  const Reach reach = try_every_plan(cluster, objective);
  try {
    const Nodes node_of = cluster.plan({.objective = objective});
    EXPECT_TRUE(cluster.meets_constraints(node_of));
    EXPECT_EQ(cluster.meets_limits(node_of), reach.limits);
    const bool shares_hosts = cluster.node_count() > 2 && cluster.nodes[1].host == "h0";
    if (reach.limits && cluster.old.empty() && !shares_hosts) {
      EXPECT_EQ(rank(cluster.figures(node_of), objective), reach.empty_nodes_and_cost);
    }
    return true;
  } catch (const ConflictError& error) {
    EXPECT_FALSE(reach.constraints) << error.what();
    EXPECT_TRUE(error.proved()) << error.what();
    return false;
  }
}

Objective by_turns(int seed) {
  return seed % 2 == 0 ? Objective::siblings : Objective::traffic;
}

int first_seed() {
  return GTEST_FLAG_GET(shuffle) ? 1000 * testing::UnitTest::GetInstance()->random_seed() : 0;
}

}  // namespace kinplace::test
