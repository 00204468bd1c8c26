#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>

#include <gtest/gtest.h>

#include <kinplace/partition/score.hpp>

#include "partition/planner/samples.hpp"
#include "score/bounds.hpp"

namespace kinplace::test {
namespace {

/// The quality of a plan within the limits: empty nodes, cost, strays and greatest load.
using Rank = std::tuple<NodeId, std::int64_t, std::int64_t, std::int64_t>;

Rank rank_of(const Figures& figures, Objective objective) {
  return objective == Objective::traffic
             ? Rank{figures.empty_nodes, figures.traffic(), 0, figures.max_load}
             : Rank{figures.empty_nodes, figures.splits, figures.strays, figures.max_load};
}

struct Optimum {
  std::optional<Rank> rank;  ///< Absent where no plan is within the limits.
  /// The least cost of any plan within the limits, even one with empty nodes.
  std::int64_t least_cost = std::numeric_limits<std::int64_t>::max();
};

/// Steps to the next plan. Nodes are alike, so only plans that first use them in order count.
bool advance(std::vector<NodeId>& node_of, NodeId nodes) {
  for (auto digit = node_of.end() - 1; digit != node_of.begin(); --digit) {
    if (*digit + 1 < nodes && *digit <= *std::max_element(node_of.begin(), digit)) {
      ++*digit;
      return true;
    }
    *digit = 0;
  }
  return false;
}

Optimum brute_force(const Sample& sample, NodeId nodes, std::int64_t limit, Objective objective) {
  Optimum optimum;
  std::vector<NodeId> node_of(sample.size(), 0);
  do {
    const Figures figures = figures_of(sample, node_of, nodes);
    if (figures.max_load <= limit) {
      const Rank rank = rank_of(figures, objective);
      optimum.rank = std::min(optimum.rank.value_or(rank), rank);
      optimum.least_cost = std::min(optimum.least_cost, std::get<1>(rank));
    }
  } while (advance(node_of, nodes));
  return optimum;
}

class SmallInputs : public testing::TestWithParam<Objective> {};

TEST_P(SmallInputs, BestEffortFindsTheOptimumAndTheBoundNeverExceedsIt) {
  std::mt19937_64 random(1);
  int feasible = 0;
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const Sample sample = varied_sample(static_cast<EntityIndex>(draw(random, 4, 10)), random);
    const Machine machine = Machine::uniform(static_cast<NodeId>(draw(random, 2, 4)));
    const NodeId nodes = machine.node_count();
    const int percent = trial % 3 * trial % 50;
    const PlanOptions options{
        .objective = GetParam(), .imbalance = percent / 100.0, .effort = Effort::best};
    const std::int64_t limit = limit_of(sample.weights, nodes, percent);
    const Optimum optimum = brute_force(sample, nodes, limit, options.objective);

    const Hierarchy hierarchy = sample.build();
    const Plan plan = make_plan(hierarchy, machine, options);
    const Score score = score_plan(hierarchy, machine, plan, options);
    ASSERT_EQ(score.balanced, optimum.rank.has_value());
    if (optimum.rank) {
      ++feasible;
      EXPECT_EQ(rank_of(figures_of(sample, plan.node_of, nodes), options.objective), *optimum.rank);
      EXPECT_EQ(detail::infeasibility_cause(hierarchy, nodes, limit), "");
      EXPECT_LE(score.lower_bound->to_double(), optimum.least_cost);
    }
  }
  EXPECT_GE(feasible, 200);
}

INSTANTIATE_TEST_SUITE_P(, SmallInputs, testing::Values(Objective::siblings, Objective::traffic),
                         [](const auto& test) {
                           return test.param == Objective::traffic ? "traffic" : "siblings";
                         });

// No cut of a grid into halves is shorter than its short side.
TEST(KnownOptimum, AGridIsHalvedAcrossItsShortSide) {
  const Sample sample = grid(30, 80);
  const Plan plan = make_plan(sample.build(), Machine::uniform(2), {.effort = Effort::best});
  EXPECT_EQ(figures_of(sample, plan.node_of, 2).splits, 30);
}

TEST(KnownOptimum, DenseHierarchiesInAChainAreCutBetweenThem) {
  constexpr NodeId nodes = 6;
  constexpr EntityIndex each = 400;
  std::mt19937_64 random(2);
  Sample sample;
  for (EntityIndex first = 0; first < nodes * each; first += each) {
    Sample part = random_sample({.entities = each, .fewest_parents = 3, .most_parents = 4}, random);
    sample.weights.resize(first + each, 1);
    for (Sample::Family& family : part.families) {
      family.parent += first;
      std::ranges::for_each(family.children, [&](EntityIndex& child) { child += first; });
      sample.families.push_back(family);
    }
    if (first > 0) {
      sample.families.push_back({.children = {first - each, first}});
    }
  }
  const Hierarchy hierarchy = sample.build();
  for (const Objective objective : {Objective::siblings, Objective::traffic}) {
    const Plan plan = make_plan(hierarchy, Machine::uniform(nodes), {.objective = objective});
    const Figures figures = figures_of(sample, plan.node_of, nodes);
    EXPECT_LE(objective == Objective::traffic ? figures.traffic() : figures.splits, nodes - 1);
  }
}

TEST(KnownOptimum, ATreeSplitsOnlyTheFamiliesThatAreTooHeavyForANode) {
  constexpr NodeId nodes = 50;
  std::mt19937_64 random(3);
  Sample sample = random_sample({.entities = 20'000}, random);
  for (std::size_t family = 0; family < 10; ++family) {
    for (auto added = draw(random, 500, 3000); added > 0; --added) {
      sample.families[family * family].children.push_back(sample.size());
      sample.weights.push_back(1);
    }
  }
  const std::int64_t limit = limit_of(sample.weights, nodes, 3);
  std::int64_t forced = 0;
  for (const Sample::Family& family : sample.families) {
    forced += (std::ssize(family.children) - 1) / limit;
  }
  const Hierarchy hierarchy = sample.build();
  const Machine machine = Machine::uniform(nodes);
  const Plan plan = make_plan(hierarchy, machine);
  EXPECT_EQ(figures_of(sample, plan.node_of, nodes).splits, forced);
  EXPECT_TRUE(score_plan(hierarchy, machine, plan).optimal);
}

TEST(FamilyWeights, AHugeFamilyWeightDoesNotHideTheDifferencesBetweenOthers) {
  std::mt19937_64 random(8);
  Sample sample = random_sample({.entities = 3000, .most_parents = 2}, random);
  for (Sample::Family& family : sample.families) {
    family.weight = draw(random, 0, 1) == 0 ? 1 : 1000;
  }
  const auto splits_beside = [&](std::int64_t weight) {
    sample.families.back().weight = weight;
    return figures_of(sample, make_plan(sample.build(), Machine::uniform(16)).node_of, 16).splits;
  };
  EXPECT_LE(splits_beside(1'000'000'000'000'000), 2 * splits_beside(1'000'000'000));
}

// Nine of the ten nodes are full of the first family. The last has room for its 40 parents with
// their children.
TEST(KnownOptimum, ASplitFamilyKeepsItsParentsWhereThereIsRoomForTheirChildren) {
  Sample sample{.weights = std::vector<std::int64_t>(1000, 1), .families = {{.parent = 0}}};
  for (EntityIndex child = 1; child < 960; ++child) {
    sample.families[0].children.push_back(child);
  }
  for (EntityIndex child = 960; child < 1000; ++child) {
    sample.families.push_back({.parent = (child - 959) * 23, .children = {child}});
  }
  const Plan plan = make_plan(sample.build(), Machine::uniform(10), {.imbalance = 0});
  const Figures figures = figures_of(sample, plan.node_of, 10);
  EXPECT_EQ(figures.splits, 9);
  EXPECT_EQ(figures.strays, 0);
}

// A node holds two whole pairs, so four of the twenty are split.
TEST(KnownOptimum, TheBoundCountsFamiliesThatFindNoRoom) {
  Sample sample{.weights = std::vector<std::int64_t>(40, 1)};
  for (EntityIndex first = 0; first < sample.size(); first += 2) {
    sample.families.push_back({.children = {first, first + 1}});
  }
  const Hierarchy hierarchy = sample.build();
  const Machine machine = Machine::uniform(8);
  const Score score = score_plan(hierarchy, machine, make_plan(hierarchy, machine));
  EXPECT_EQ(score.splits.to_double(), 4);
  EXPECT_TRUE(score.optimal);
}

}  // namespace
}  // namespace kinplace::test
