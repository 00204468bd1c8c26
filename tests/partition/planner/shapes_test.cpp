#include <numeric>
#include <string>

#include <gtest/gtest.h>

#include <kinplace/partition.hpp>

#include "partition/planner/samples.hpp"

namespace kinplace::test {
namespace {

constexpr EntityIndex million = 1'000'000;

Figures planned(const Sample& sample, NodeId nodes, const PlanOptions& options = {}) {
  const Plan plan = make_plan(sample.build(), Machine::uniform(nodes), options);
  return figures_of(sample, plan.node_of, nodes);
}

Sample unlinked(EntityIndex entities) {
  return {.weights = std::vector<std::int64_t>(entities, 1)};
}

Sample one_family(EntityIndex children) {
  Sample sample = unlinked(children + 1);
  sample.families.push_back({.parent = children, .children = std::vector<EntityIndex>(children)});
  std::iota(sample.families[0].children.begin(), sample.families[0].children.end(), 0);
  return sample;
}

TEST(Shapes, OneNodeGetsEverything) {
  EXPECT_EQ(planned(grid(4, 5), 1).max_load, 20);
}

TEST(Shapes, NoEntitiesMakeAnEmptyPlan) {
  EXPECT_TRUE(make_plan(Sample{}.build(), Machine::uniform(3)).node_of.empty());
}

TEST(Shapes, WithMoreNodesThanEntitiesEachIsAlone) {
  EXPECT_EQ(planned(grid(2, 3), 10).empty_nodes, 4);
}

TEST(Shapes, WithoutLinksTheLoadsAreAsEvenAsGreedyPackingMakesThem) {
  std::mt19937_64 random(9);
  const Sample sample{.weights = random_sample({.entities = 500, .heaviest = 999}, random).weights};
  EXPECT_LE(planned(sample, 7, {.imbalance = 0.5}).max_load, greedy_peak(sample.weights, 7));
}

TEST(Shapes, SlackIsNotSpentWhereItGainsNothing) {
  const Figures figures = planned(one_family(999), 4, {.imbalance = 0.2});
  EXPECT_EQ(figures.splits, 3);
  EXPECT_EQ(figures.max_load, 250);
}

TEST(Shapes, WeightlessEntitiesStillOccupyEveryNode) {
  for (Sample sample : {one_family(200), grid(10, 10)}) {
    sample.weights.assign(sample.size(), 0);
    for (const Objective objective : {Objective::siblings, Objective::traffic}) {
      EXPECT_EQ(planned(sample, 9, {.objective = objective}).empty_nodes, 0);
    }
  }
}

TEST(Shapes, DecimalWeightsAreBalancedExactly) {
  HierarchyBuilder builder;
  for (const double weight : {0.1, 0.2, 0.3, 0.25, 0.35}) {
    builder.add_entity(std::to_string(weight), weight);
  }
  const Hierarchy hierarchy = builder.build();
  const Machine machine = Machine::uniform(2);
  const Plan plan = make_plan(hierarchy, machine, {.imbalance = 0});
  EXPECT_EQ(score_plan(hierarchy, machine, plan).max_load.to_string(), "0.6");
}

TEST(Shapes, WeightsFarPast32BitsAreAsGoodAsSmallOnes) {
  Sample sample = grid(12, 40);
  sample.weights.assign(sample.size(), std::int64_t{1} << 46);
  for (Sample::Family& family : sample.families) {
    family.weight = std::int64_t{1} << 48;
  }
  const Figures figures = planned(sample, 2, {.effort = Effort::best});
  EXPECT_EQ(figures.splits, std::int64_t{12} << 48);
  EXPECT_LE(figures.max_load, limit_of(sample.weights, 2, 3));
}

TEST(Shapes, AChainAMillionDeepIsCutOnceForEachFurtherNode) {
  Sample sample = unlinked(million);
  for (EntityIndex child = 1; child < million; ++child) {
    sample.families.push_back({.parent = child - 1, .children = {child}});
  }
  const Figures figures = planned(sample, 64);
  EXPECT_EQ(figures.splits, 0);
  EXPECT_EQ(figures.strays, 63);
  EXPECT_EQ(figures.empty_nodes, 0);
  EXPECT_LE(figures.max_load, limit_of(sample.weights, 64, 3));
}

TEST(Shapes, AFamilyOfAMillionSpreadsOver65536Nodes) {
  const Sample sample = one_family(million);
  const Figures figures = planned(sample, 65'536, {.objective = Objective::traffic});
  EXPECT_EQ(figures.traffic(), 65'535);
  EXPECT_EQ(figures.empty_nodes, 0);
  EXPECT_LE(figures.max_load, limit_of(sample.weights, 65'536, 3));
}

}  // namespace
}  // namespace kinplace::test
