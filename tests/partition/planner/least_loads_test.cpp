#include <algorithm>
#include <cmath>

#include "partition/checks.hpp"
#include "partition/planner/brute_force.hpp"

namespace kinplace::test {
namespace {

void expect_least_loads(const ClusterSample& cluster, int percent, int seed) {
  const PlanOptions options{.objective = by_turns(seed), .min_load = percent / 100.0};
  const Nodes node_of = cluster.plan(options);
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_TRUE(cluster.meets_least_loads(node_of, percent));
  EXPECT_TRUE(cluster.score(node_of, options).balanced);
}

TEST(LeastLoads, AreAlwaysMetWithUnitWeights) {
  int missed_unasked = 0;
  for (int seed = first_seed(); seed < first_seed() + 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    cluster.percent = seed % 4 == 0 ? 3 : 40;
    const int percent = seed % 8 < 5 ? 100 : 90;
    missed_unasked += cluster.meets_least_loads(cluster.plan(), percent) ? 0 : 1;
    expect_least_loads(cluster, percent, seed);
  }
  EXPECT_GE(missed_unasked, 12);
}

TEST(LeastLoads, PlantedOnesAreMetWithSeveralWeightsAndConstraints) {
  for (int seed = first_seed(); seed < first_seed() + 18; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    cluster.percent = 25;
    const Nodes witness = plant_weights(cluster, 1 + seed / 3 % 3, random);
    ASSERT_TRUE(cluster.meets_least_loads(witness, 100));
    if (seed / 9 % 2 == 1) {
      plant_constraints(cluster, witness, 15, 20, random);
    }
    expect_least_loads(cluster, 92, seed);
  }
}

TEST(LeastLoads, AreMetInReplanningWhereTheOldPlanIsWithinItsLimits) {
  ClusterSample cluster{.sample = grid(20, 20), .nodes = nodes_with({1, 1, 1, 1}), .percent = 30};
  for (EntityIndex cell = 0; cell < 400; ++cell) {
    cluster.old.push_back(cell / 120);
  }
  ASSERT_TRUE(cluster.meets_limits(cluster.old));
  cluster.moved_percent = 15;  // The last node lacks 50 cells of 400.
  expect_least_loads(cluster, 90, 0);
}

TEST(LeastLoads, NeverCostAConstraintALimitOrAnOccupiedNode) {
  int compared = 0;
  for (int seed = first_seed(); seed < first_seed() + 400; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = tiny_cluster_sample(random);
    if (seed % 2 == 0) {
      cluster.sample = varied_sample(static_cast<EntityIndex>(draw(random, 4, 60)), random);
      cluster.constraints.clear();
    }
    Nodes plain;
    try {
      plain = cluster.plan();
    } catch (const ConflictError&) {
      continue;
    }
    const Nodes node_of = cluster.plan({.min_load = 1});
    EXPECT_TRUE(cluster.meets_constraints(node_of));
    EXPECT_GE(cluster.meets_limits(node_of), cluster.meets_limits(plain));
    EXPECT_LE(cluster.figures(node_of).empty_nodes, cluster.figures(plain).empty_nodes);
    EXPECT_EQ(cluster.score(node_of, {.min_load = 1}).balanced,
              cluster.meets_limits(node_of) && cluster.meets_least_loads(node_of, 100));
    compared += node_of == plain ? 0 : 1;
  }
  EXPECT_GT(compared, 30);
}

TEST(LeastLoads, FractionsOutOfRangeAreRefused) {
  for (const Sample& sample : {grid(2, 2), Sample{}}) {
    for (const double fraction : {-0.1, 1.5, HUGE_VAL, std::nan("")}) {
      const auto plan = [&] {
        return make_plan(sample.build(), Machine::uniform(2), {.min_load = fraction});
      };
      EXPECT_TRUE(mentions(refusal_of(plan), {"least load", "from 0 to 1"})) << fraction;
    }
  }
}

}  // namespace
}  // namespace kinplace::test
