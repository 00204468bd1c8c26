#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "partition/checks.hpp"

namespace kinplace::test {
namespace {

/// A small input as plain lists, which the oracle reads.
struct Sample {
  struct Family {
    std::optional<EntityIndex> parent{};
    std::vector<EntityIndex> children{};
    int weight = 1;
  };
  std::vector<int> weights{};
  std::vector<Family> families{};

  [[nodiscard]] Hierarchy build() const {
    HierarchyBuilder builder;
    for (std::size_t entity = 0; entity < weights.size(); ++entity) {
      builder.add_entity("e" + std::to_string(entity), weights[entity]);
    }
    for (const auto& [parent, children, weight] : families) {
      if (!parent) {
        builder.add_family(children, weight);
        continue;
      }
      builder.set_family_weight(*parent, weight);
      for (const EntityIndex child : children) {
        builder.add_link(child, *parent);
      }
    }
    return builder.build();
  }
};

Sample random_sample(std::mt19937& random) {
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  Sample sample{.weights = std::vector<int>(1 + below(9))};
  const auto count = static_cast<int>(sample.weights.size());
  std::ranges::generate(sample.weights, [&] { return below(6); });
  for (EntityIndex first = 0; first < count; ++first) {
    Sample::Family family{.weight = below(4)};
    if (below(4) > 0) {
      family.parent = first;
    }
    for (EntityIndex child = first + 1; child < count; ++child) {
      if (below(3) == 0) {
        family.children.push_back(child);
      }
    }
    if (!family.children.empty()) {
      sample.families.push_back(family);
    }
  }
  return sample;
}

/// Splits, strays, traffic, the greatest load, the limit at an imbalance of 0.2, and empty nodes.
using Figures = std::array<double, 6>;

Figures by_definition(const Sample& sample, const Plan& plan, NodeId nodes) {
  double splits = 0;
  double strays = 0;
  for (const auto& [parent, children, weight] : sample.families) {
    std::set<NodeId> holders;
    for (const EntityIndex child : children) {
      holders.insert(plan.node_of[child]);
    }
    splits += weight * static_cast<double>(holders.size() - 1);
    strays += parent && !holders.contains(plan.node_of[*parent]) ? weight : 0;
  }
  std::vector<int> loads(nodes);
  for (std::size_t entity = 0; entity < sample.weights.size(); ++entity) {
    loads[plan.node_of[entity]] += sample.weights[entity];
  }
  const int limit = (std::reduce(loads.begin(), loads.end()) + nodes - 1) / nodes * 6 / 5;
  const auto empty = nodes - std::ssize(std::set(plan.node_of.begin(), plan.node_of.end()));
  return {splits,          strays,
          splits + strays, 1.0 * std::ranges::max(loads),
          1.0 * limit,     static_cast<double>(empty)};
}

Figures figures_of(const Score& score) {
  return {score.splits.to_double(),   score.strays.to_double(), score.traffic.to_double(),
          score.max_load.to_double(), score.limit.to_double(),  1.0 * score.empty_nodes};
}

TEST(Score, EqualsItsDefinitionOnRandomPlans) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    SCOPED_TRACE(trial);
    const Sample sample = random_sample(random);
    const NodeId nodes = 1 + trial % 4;
    Plan plan{.node_of = std::vector<NodeId>(sample.weights.size())};
    std::ranges::generate(plan.node_of, [&] { return static_cast<NodeId>(random() % nodes); });

    const Score score =
        score_plan(sample.build(), Machine::uniform(nodes), plan, {.imbalance = 0.2});
    const Figures expected = by_definition(sample, plan, nodes);
    ASSERT_EQ(figures_of(score), expected);
    ASSERT_EQ(score.balanced, expected[3] <= expected[4]);
    ASSERT_EQ(score.lower_bound.has_value(), score.balanced);
    ASSERT_EQ(score.imbalance_cause.empty(), score.balanced);
  }
}

/// Labels each entity with the least one that it reaches, on its own node or through any.
std::vector<int> reach(const Sample& sample, const Plan& plan, bool stays_on_node) {
  std::vector<int> labels(sample.weights.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (std::size_t round = 0; round < labels.size(); ++round) {
    for (auto [parent, members, weight] : sample.families) {
      members.push_back(parent.value_or(members[0]));
      for (const EntityIndex one : members) {
        for (const EntityIndex other : members) {
          if (!stays_on_node || plan.node_of[one] == plan.node_of[other]) {
            labels[one] = std::min(labels[one], labels[other]);
          }
        }
      }
    }
  }
  return labels;
}

TEST(Score, CountsTheNodesThatHoldTwoPiecesOfAComponent) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const Sample sample = random_sample(random);
    Plan plan{.node_of = std::vector<NodeId>(sample.weights.size())};
    std::ranges::generate(plan.node_of, [&] { return static_cast<NodeId>(random() % 3); });
    const std::vector<int> components = reach(sample, plan, false);
    const std::vector<int> pieces = reach(sample, plan, true);
    std::set<NodeId> expected;
    for (std::size_t one = 0; one < pieces.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        if (plan.node_of[one] == plan.node_of[other] && components[one] == components[other] &&
            pieces[one] != pieces[other]) {
          expected.insert(plan.node_of[one]);
        }
      }
    }
    const Score score = score_plan(sample.build(), Machine::uniform(3), plan, {.connected = true});
    ASSERT_EQ(score.disconnected_nodes, std::ssize(expected)) << trial;
    ASSERT_EQ(score.disconnection.empty(), expected.empty()) << trial;
    ASSERT_TRUE(expected.empty() || !score.optimal) << trial;
  }
}

TEST(Score, HoldsEachWeightToItsOwnLimitsOnUnequalNodes) {
  HierarchyBuilder builder;
  for (const char* name : {"a", "b", "c", "d"}) {
    builder.add_entity(name);
  }
  EXPECT_TRUE(mentions(refusal_of([&] { builder.add_weights(std::array{1.0}); }), {"4 entities"}));
  builder.add_weights(std::array{0.9, 0.1, 0.1, 0.5}, "io");
  EXPECT_TRUE(mentions(refusal_of([&] { return builder.add_entity("e"); }), {"lack a weight"}));
  const Hierarchy hierarchy = builder.build();
  EXPECT_EQ(hierarchy.weight(3, 1), 0.5);
  const Machine machine({{.name = "fast", .speed = 3}, {.name = "slow"}});
  const auto cause = [&](const Plan& plan, const PlanOptions& options) {
    return score_plan(hierarchy, machine, plan, options).imbalance_cause;
  };
  EXPECT_EQ(cause({{0, 0, 0, 1}}, {.imbalance = 0.25, .min_load = 0.9}), "");
  EXPECT_EQ(cause({{1, 0, 0, 0}}, {.imbalance = 0.25}),
            "for 'io', node slow is over the limit of 0.5, with a load of 0.9");
  EXPECT_EQ(cause({{0, 1, 0, 0}}, {.imbalance = 0.25, .min_load = 0.5}),
            "for 'io', node slow is under the least load of 0.2, with a load of 0.1");
}

TEST(Score, IsOptimalOnlyWhereItsOwnObjectiveMeetsTheBound) {
  // e0 and e1 have two children each. The plan splits no family, but both parents are strays.
  const Hierarchy hierarchy = Sample{{1, 1, 1, 1, 1, 1}, {{0, {2, 3}}, {1, {4, 5}}}}.build();
  const Plan crossed{{0, 1, 1, 1, 0, 0}};
  const Machine two = Machine::uniform(2);
  EXPECT_TRUE(score_plan(hierarchy, two, crossed).optimal);
  EXPECT_FALSE(score_plan(hierarchy, two, crossed, {.objective = Objective::traffic}).optimal);
  EXPECT_FALSE(score_plan(hierarchy, two, Plan{{0, 0, 0, 0, 0, 0}}).optimal);
}

TEST(Score, SpeaksInTheUsersUnits) {
  HierarchyBuilder builder;
  for (const auto& [name, weight] : {std::pair{"p", 0.1}, {"a", 0.2}, {"b", 0.25}}) {
    builder.add_entity(name, weight);
  }
  builder.add_link(1, 0);
  builder.add_link(2, 0);
  builder.set_family_weight(0, 0.7);
  const Score score =
      score_plan(builder.build(), Machine::uniform(2), Plan{{0, 0, 1}}, {.imbalance = 0.1});
  EXPECT_EQ(score.splits.to_string(), "0.7");
  EXPECT_EQ(score.max_load.to_string(), "0.3");
  EXPECT_EQ(score.limit.to_string(), "0.3");  // floor(1.1 * ceil(55 / 2)) hundredths
  EXPECT_TRUE(score.balanced);
}

TEST(Score, SaysWhyLimitsAreMissed) {
  const auto cause = [](std::vector<int> weights, std::vector<NodeId> nodes) {
    const Hierarchy hierarchy = Sample{std::move(weights)}.build();
    return score_plan(hierarchy, Machine::uniform(2), Plan{std::move(nodes)}).imbalance_cause;
  };
  EXPECT_TRUE(mentions(cause({1, 9}, {0, 1}), {"'e1' weighs 9", "limit of 5"}));
  EXPECT_TRUE(mentions(cause({4, 4, 4}, {0, 1, 1}), {"3 heaviest", "more than 2 nodes"}));
  EXPECT_TRUE(mentions(cause({2, 2}, {1, 1}), {"node 1", "limit of 2", "load of 4"}));
}

TEST(Score, TakesAHierarchyWithNoEntities) {
  const Score score = score_plan(HierarchyBuilder().build(), Machine::uniform(3), {});
  EXPECT_EQ(figures_of(score), (Figures{0, 0, 0, 0, 0, 3}));
}

TEST(Score, RefusesAPlanThatDoesNotFit) {
  const auto refusal = [](std::vector<NodeId> nodes) {
    return refusal_of(
        [&] { return score_plan(Sample{{1, 1}}.build(), Machine::uniform(2), Plan{nodes}); });
  };
  EXPECT_TRUE(mentions(refusal({0}), {"places 1", "has 2"}));
  EXPECT_TRUE(mentions(refusal({0, 2}), {"'e1' on node 2"}));
  EXPECT_TRUE(mentions(refusal({-1, 0}), {"'e0' on node -1"}));
  EXPECT_THROW(Machine::uniform(0), InputError);
}

}  // namespace
}  // namespace kinplace::test
