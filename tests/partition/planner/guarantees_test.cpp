#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>

#include <gtest/gtest.h>

#include "partition/checks.hpp"
#include "partition/planner/samples.hpp"

namespace kinplace::test {
namespace {

constexpr std::array efforts{Effort::fast, Effort::standard, Effort::best};
constexpr std::array objectives{Objective::siblings, Objective::traffic};

PlanOptions varied_options(int trial, int percent) {
  return {.objective = objectives[trial % 2],
          .imbalance = percent / 100.0,
          .effort = efforts[trial % 11 % 3],
          .seed = static_cast<std::uint64_t>(trial)};
}

TEST(Guarantees, LimitsHoldWheneverGreedyPackingMeetsThemAndNoNodeIsEmpty) {
  std::mt19937_64 random(4);
  int packable = 0;
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    Sample sample = varied_sample(static_cast<EntityIndex>(draw(random, 33, 200)), random);
    const auto nodes = static_cast<NodeId>(draw(random, 2, trial % 5 == 0 ? sample.size() : 12));
    for (auto heavy = draw(random, 0, nodes); heavy > 0 && trial % 3 == 0; --heavy) {
      sample.weights[draw(random, 0, sample.size() - 1)] = draw(random, 30, 150);
    }
    const int percent = static_cast<int>(draw(random, 0, 3));
    const Plan plan =
        make_plan(sample.build(), Machine::uniform(nodes), varied_options(trial, percent));
    const Figures figures = figures_of(sample, plan.node_of, nodes);
    const std::int64_t limit = limit_of(sample.weights, nodes, percent);
    const std::int64_t greedy = greedy_peak(sample.weights, nodes);
    packable += greedy <= limit ? 1 : 0;
    EXPECT_LE(figures.max_load, std::max(limit, greedy));
    EXPECT_EQ(figures.empty_nodes, 0);
  }
  EXPECT_GE(packable, 150);
}

TEST(Guarantees, AnOversizeEntityIsAloneAndTheRestIsBalanced) {
  constexpr NodeId nodes = 6;
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    Sample sample = random_sample({.entities = 300, .most_parents = 1 + trial % 3}, random);
    const auto giant = static_cast<EntityIndex>(draw(random, 0, sample.size() - 1));
    sample.weights[giant] = 1000;
    const Plan plan = make_plan(sample.build(), Machine::uniform(nodes), varied_options(trial, 3));
    EXPECT_EQ(std::ranges::count(plan.node_of, plan.node_of[giant]), 1);
    sample.weights[giant] = 0;
    EXPECT_LE(figures_of(sample, plan.node_of, nodes).max_load,
              limit_of(sample.weights, nodes - 1, 3));
  }
}

TEST(Guarantees, HeavyEntitiesThatNeedMoreNodesAreNamedAsTheCause) {
  const Hierarchy hierarchy = Sample{.weights = {10, 10, 10, 10, 1, 1}}.build();
  const Machine machine = Machine::uniform(3);
  const Score score = score_plan(hierarchy, machine, make_plan(hierarchy, machine));
  EXPECT_FALSE(score.balanced);
  EXPECT_EQ(score.max_load.to_double(), 20);
  EXPECT_TRUE(mentions(score.imbalance_cause, {"4 heaviest", "more than 3 nodes"}));
}

// The limit is 100. Three nodes take a 60 each, and the last cannot hold three of 45.
TEST(Guarantees, HeavyEntitiesThatLeaveNoRoomForOthersAreNamedAsTheCause) {
  const Hierarchy hierarchy = Sample{.weights = {60, 60, 60, 45, 45, 45, 30, 30, 15}}.build();
  const Machine machine = Machine::uniform(4);
  const Score score = score_plan(hierarchy, machine, make_plan(hierarchy, machine));
  EXPECT_TRUE(mentions(score.imbalance_cause, {"6 heaviest", "more than 4 nodes", "3 of them"}));
}

TEST(Guarantees, ThePlanIsTheSameAtAnyThreadCountAndBesideOtherPlanners) {
  std::mt19937_64 random(6);
  const Machine machine = Machine::uniform(5);
  for (int trial = 0; trial < 6; ++trial) {
    const Shape shape{.entities = trial % 3 == 2 ? 1000 : 6000, .most_parents = 2, .heaviest = 5};
    const Hierarchy hierarchy = random_sample(shape, random).build();
    const auto plan_with = [&](int threads) {
      PlanOptions options = varied_options(trial, 3);
      options.threads = threads;
      return make_plan(hierarchy, machine, options).node_of;
    };
    const auto alone = plan_with(1);
    auto beside = std::async(std::launch::async, plan_with, 8);
    EXPECT_EQ(plan_with(2), alone);
    EXPECT_EQ(beside.get(), alone);
  }
}

TEST(Guarantees, AnotherSeedGivesAnotherPlan) {
  std::mt19937_64 random(7);
  const Hierarchy hierarchy = random_sample({.entities = 500, .most_parents = 3}, random).build();
  EXPECT_NE(make_plan(hierarchy, Machine::uniform(4), {.seed = 1}).node_of,
            make_plan(hierarchy, Machine::uniform(4), {.seed = 2}).node_of);
}

TEST(Guarantees, TheCallersRandomNumbersAreLeftAlone) {
  const Hierarchy hierarchy = grid(12, 12).build();
  std::srand(8);
  const int expected = std::rand();
  std::srand(8);
  static_cast<void>(make_plan(hierarchy, Machine::uniform(4)));
  EXPECT_EQ(std::rand(), expected);
}

TEST(Guarantees, OptionsOutOfRangeAreRefused) {
  const Hierarchy hierarchy = grid(2, 2).build();
  const auto refusal = [&](const PlanOptions& options) {
    return refusal_of([&] { return make_plan(hierarchy, Machine::uniform(1), options); });
  };
  EXPECT_TRUE(mentions(refusal({.imbalance = -0.5}), {"imbalance", "-0.5"}));
  EXPECT_TRUE(mentions(refusal({.threads = -1}), {"threads", "-1"}));
}

}  // namespace
}  // namespace kinplace::test
