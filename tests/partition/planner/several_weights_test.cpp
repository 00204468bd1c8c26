#include <algorithm>

#include "partition/checks.hpp"
#include "partition/planner/brute_force.hpp"

namespace kinplace::test {
namespace {

/// Returns a tiny case with one to three further weights. Most need loose limits to have a plan.
ClusterSample tiny_weighted_sample(std::mt19937_64& random) {
  ClusterSample cluster = tiny_cluster_sample(random);
  cluster.percent += static_cast<int>(draw(random, 0, 2)) * 20;
  cluster.sample.further_weights.resize(draw(random, 1, 3));
  for (std::vector<std::int64_t>& column : cluster.sample.further_weights) {
    const std::int64_t heaviest = draw(random, 0, 4);
    const std::int64_t scale = draw(random, 0, 3) == 0 ? 1'000'000'000'007 : 1;
    column.resize(cluster.sample.size());
    std::ranges::generate(column, [&] { return draw(random, 0, heaviest) * scale; });
  }
  return cluster;
}

TEST(SeveralWeights, TinyCasesAgreeWithBruteForce) {
  int balanced = 0;
  for (int seed = first_seed(); seed < first_seed() + 400; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = tiny_weighted_sample(random);
    cluster.constraints.resize(seed % 3 == 0 ? cluster.constraints.size() : 0);
    if (expect_as_brute_force(cluster, by_turns(seed)) && cluster.node_count() > 1) {
      balanced += cluster.meets_limits(cluster.plan()) ? 1 : 0;
    }
  }
  EXPECT_GT(balanced, 60);
}

TEST(SeveralWeights, TinyCasesWithACapOnMovesAgreeWithBruteForce) {
  int solved = 0;
  for (int seed = first_seed(); seed < first_seed() + 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = tiny_weighted_sample(random);
    cluster.constraints.resize(seed % 3 == 0 ? cluster.constraints.size() : 0);
    cluster.old.resize(cluster.sample.size());
    std::ranges::generate(cluster.old, [&] { return draw(random, 0, cluster.node_count() - 1); });
    cluster.moved_percent = static_cast<int>(draw(random, 0, 70));
    solved += expect_as_brute_force(cluster, by_turns(seed)) ? 1 : 0;
  }
  EXPECT_GT(solved, 200);
}

PlanOptions options_by_turns(int seed) {
  return {.objective = by_turns(seed), .effort = seed % 5 == 0 ? Effort::fast : Effort::standard};
}

TEST(SeveralWeights, PlantedLimitsAreMetAtFarLessThanThePlantedCost) {
  for (int seed = first_seed(); seed < first_seed() + 27; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    const Nodes witness = plant_weights(cluster, 2 + seed / 3 % 3, random);
    ASSERT_TRUE(cluster.meets_limits(witness));
    const Nodes node_of = cluster.plan(options_by_turns(seed));
    EXPECT_TRUE(cluster.meets_limits(node_of));
    EXPECT_TRUE(cluster.score(node_of).balanced);
    EXPECT_EQ(cluster.figures(node_of).empty_nodes, 0);
    EXPECT_LE(cluster.figures(node_of).splits, cluster.figures(witness).splits / 2);
  }
}

TEST(SeveralWeights, PlantedLimitsAreMetUnderConstraints) {
  for (int seed = first_seed(); seed < first_seed() + 18; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    const Nodes witness = plant_weights(cluster, 2 + seed / 3 % 3, random);
    plant_constraints(cluster, witness, 15, 10, random);
    const Nodes node_of = cluster.plan(options_by_turns(seed));
    EXPECT_TRUE(cluster.meets_constraints(node_of));
    EXPECT_TRUE(cluster.meets_limits(node_of));
  }
}

TEST(SeveralWeights, TotalsNear62BitsAreBalancedToo) {
  for (int seed = first_seed(); seed < first_seed() + 9; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    plant_weights(cluster, 4, random);
    ClusterSample huge = cluster;
    for (int which = 1; which < 4; ++which) {
      while (huge.total_weight(which) > 0 && huge.total_weight(which) < 400'000'000'000'000'000) {
        std::ranges::for_each(huge.sample.further_weights[which - 1], [](auto& w) { w *= 10; });
      }
    }
    const Nodes node_of = huge.plan({.min_load = 0.8, .connected = seed % 2 == 0});
    EXPECT_TRUE(cluster.meets_limits(node_of));
    EXPECT_TRUE(cluster.meets_least_loads(node_of, 80));
  }
}

TEST(SeveralWeights, ReplanningMeetsPlantedLimitsWithinTheCap) {
  for (int seed = first_seed(); seed < first_seed() + 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    const Nodes witness = plant_weights(cluster, 2 + seed / 3 % 3, random);
    cluster.old = witness;
    std::ranges::for_each(cluster.old, [&](NodeId& node) { node *= draw(random, 0, 9) > 0; });
    cluster.moved_percent = 20;
    ASSERT_TRUE(cluster.meets_constraints(witness));
    const Nodes node_of = cluster.plan(options_by_turns(seed));
    EXPECT_TRUE(cluster.meets_constraints(node_of));
    EXPECT_TRUE(cluster.meets_limits(node_of));
  }
}

TEST(SeveralWeights, TheCapOnMovesMeasuresOnlyTheFirst) {
  for (const std::int64_t first_weight : {0, 1}) {
    SCOPED_TRACE(first_weight);
    // The even cells are spread well. The odd ones have only the second weight, and are on node 0.
    ClusterSample cluster{.sample = grid(20, 20), .nodes = nodes_with({1, 1, 1, 1})};
    std::vector<std::int64_t>& second = cluster.sample.further_weights.emplace_back();
    for (EntityIndex cell = 0; cell < 400; ++cell) {
      cluster.sample.weights[cell] = cell % 2 == 0 ? first_weight : 0;
      second.push_back(cell % 2);
      cluster.old.push_back(cell % 2 == 0 ? cell / 100 : 0);
    }
    cluster.moved_percent = 0;
    const Nodes node_of = cluster.plan();
    EXPECT_EQ(cluster.moved_weight(node_of), 0);
    EXPECT_TRUE(cluster.meets_limits(node_of));
  }
}

TEST(SeveralWeights, AWeightThatIsZeroThroughoutChangesNothing) {
  std::mt19937_64 random(1);
  for (int kind = 0; kind < 3; ++kind) {
    ClusterSample cluster = varied_cluster_sample(kind, random);
    const Nodes expected = cluster.plan();
    cluster.sample.further_weights.emplace_back(cluster.sample.size(), 0);
    EXPECT_EQ(cluster.plan(), expected);
    std::swap(cluster.sample.weights, cluster.sample.further_weights[0]);
    EXPECT_EQ(cluster.plan(), expected);
  }
}

// The cut across the short side would leave all of the second weight on one node.
TEST(SeveralWeights, AGridWithAHeavyEndIsHalvedAlongItsLongSide) {
  ClusterSample cluster{.sample = grid(20, 30), .nodes = nodes_with({1, 1})};
  std::vector<std::int64_t>& second = cluster.sample.further_weights.emplace_back();
  for (EntityIndex cell = 0; cell < 600; ++cell) {
    second.push_back(cell % 30 < 10 ? 1 : 0);
  }
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_LE(cluster.figures(node_of).splits, 30 * 6 / 5);
}

}  // namespace
}  // namespace kinplace::test
