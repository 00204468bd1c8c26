#include <algorithm>
#include <cmath>
#include <limits>

#include "partition/checks.hpp"
#include "partition/planner/cluster_samples.hpp"

namespace kinplace::test {
namespace {

bool greedy_packing_fits(const ClusterSample& cluster) {
  std::vector<std::int64_t> weights = cluster.sample.weights;
  std::vector<std::int64_t> rooms = cluster.limits();
  std::ranges::sort(weights, std::greater{});
  for (const std::int64_t weight : weights) {
    *std::ranges::max_element(rooms) -= weight;
  }
  return std::ranges::min(rooms) >= 0;
}

TEST(UnequalNodes, LimitsHoldWheneverGreedyPackingMeetsThem) {
  int fitting = 0;
  for (int seed = 0; seed < 150; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<int> speeds(draw(random, 2, 40));
    std::ranges::generate(speeds, [&] { return 1 << draw(random, 0, 3); });
    const ClusterSample cluster{
        .sample = varied_sample(static_cast<EntityIndex>(draw(random, 5, 400)), random),
        .nodes = nodes_with(speeds, 1 + seed % 4),
        .percent = static_cast<int>(draw(random, 0, 10))};
    if (greedy_packing_fits(cluster)) {
      ++fitting;
      const Objective objective = seed % 3 == 0 ? Objective::traffic : Objective::siblings;
      EXPECT_TRUE(cluster.meets_limits(cluster.plan({.objective = objective}))) << seed;
    }
  }
  EXPECT_GT(fitting, 50);
}

TEST(UnequalNodes, LoadFollowsSpeedUnderALooseLimitToo) {
  const ClusterSample cluster{.sample = {.weights = std::vector<std::int64_t>(700, 1)},
                              .nodes = nodes_with({1, 4, 2}),
                              .percent = 50};
  EXPECT_EQ(cluster.loads(cluster.plan()), (std::vector<std::int64_t>{100, 400, 200}));
}

TEST(UnequalNodes, AnEntityAboveEveryLimitTakesTheFastestNode) {
  ClusterSample cluster{.sample = {.weights = std::vector<std::int64_t>(31, 1)},
                        .nodes = nodes_with({1, 4, 2})};
  cluster.sample.weights[7] = 1000;
  EXPECT_EQ(cluster.loads(cluster.plan()), (std::vector<std::int64_t>{10, 1000, 20}));
}

TEST(UnequalNodes, TheScoreIsOfTheNodeFullestForItsShare) {
  const ClusterSample cluster{.sample = {.weights = {395, 202, 103}},
                              .nodes = nodes_with({4, 2, 1})};
  const Score score = cluster.score({0, 1, 2});
  EXPECT_EQ(score.max_load.to_string(), "103");
  EXPECT_EQ(score.limit.to_string(), "103");
  EXPECT_TRUE(score.balanced);
  EXPECT_FALSE(score.host_splits);
}

TEST(UnequalNodes, NoPlanBeatsTheLowerBound) {
  int raised = 0;
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    ClusterSample cluster = tiny_cluster_sample(random);
    cluster.constraints.clear();
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    Nodes best;
    cluster.for_each_plan([&](const Nodes& node_of) {
      if (cluster.meets_limits(node_of) && cluster.figures(node_of).traffic() < least) {
        least = cluster.figures(node_of).traffic();
        best = node_of;
      }
    });
    if (!best.empty()) {
      const Score score = cluster.score(best, {.objective = Objective::traffic});
      const double bound = score.lower_bound.value_or(Decimal{least + 1}).to_double();
      EXPECT_LE(bound, static_cast<double>(least)) << seed;
      raised += bound > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(raised, 50);
}

TEST(Hosts, FamiliesThatFitAHostStayOnOne) {
  // Each family fills two and a half nodes, in an order that does not follow the hosts.
  ClusterSample cluster{.sample = {.weights = std::vector<std::int64_t>(2000, 1)},
                        .nodes = nodes_with(std::vector<int>(20, 1))};
  for (NodeId node = 0; node < 20; ++node) {
    cluster.nodes[node].host = cluster.nodes[node % 4].host;
  }
  cluster.sample.families.resize(8);
  for (EntityIndex entity = 0; entity < 2000; ++entity) {
    cluster.sample.families[entity % 8].children.push_back(entity);
  }
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_EQ(cluster.host_figures(node_of).splits, 0);
  EXPECT_EQ(cluster.figures(node_of).splits, 16);
}

TEST(Hosts, AGridIsCutBetweenHostsAlongItsShortSide) {
  const ClusterSample cluster{.sample = grid(20, 80),
                              .nodes = nodes_with(std::vector<int>(16, 1), 4)};
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_LE(cluster.host_figures(node_of).splits, 3 * 20 + 6);
  EXPECT_EQ(cluster.score(node_of).host_splits.value_or(Decimal{-1}).digits,
            cluster.host_figures(node_of).splits);
}

TEST(Machine, RefusesNodesThatMakeNoSense) {
  const auto refusal = [](const std::vector<Node>& nodes) {
    return refusal_of([&] { return Machine(nodes); });
  };
  EXPECT_TRUE(mentions(refusal({}), {"1 to"}));
  EXPECT_TRUE(mentions(refusal({{.name = "a"}, {.name = "a"}}), {"both named 'a'"}));
  EXPECT_TRUE(mentions(refusal({{.name = ""}}), {"empty name"}));
  EXPECT_TRUE(mentions(refusal({{.name = "a", .speed = 0}}), {"speed", "'a'"}));
  EXPECT_TRUE(mentions(refusal({{.name = "a", .speed = std::nan("")}}), {"speed"}));
  EXPECT_TRUE(mentions(refusal({{.name = "a", .memory = -1}}), {"memory"}));
}

}  // namespace
}  // namespace kinplace::test
