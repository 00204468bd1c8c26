#include "score/lower_bound.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "partition/checks.hpp"

namespace kinplace::test {
namespace {

using Numbers = std::vector<std::int64_t>;

/// An input and a machine as plain lists, which the oracle reads.
struct Instance {
  struct Family {
    std::optional<EntityIndex> parent{};
    std::vector<EntityIndex> children{};
    std::int64_t weight = 1;
  };
  std::vector<Numbers> weights{};  ///< Each of these has an element for every entity.
  std::vector<Family> families{};
  Numbers speeds{};
  int percent = 0;  ///< The imbalance.

  [[nodiscard]] Hierarchy hierarchy() const {
    HierarchyBuilder builder;
    for (std::size_t entity = 0; entity < weights[0].size(); ++entity) {
      builder.add_entity(std::to_string(entity), static_cast<double>(weights[0][entity]));
    }
    for (std::size_t which = 1; which < weights.size(); ++which) {
      builder.add_weights(std::vector<double>(weights[which].begin(), weights[which].end()));
    }
    for (const auto& [parent, children, weight] : families) {
      if (!parent) {
        builder.add_family(children, static_cast<double>(weight));
        continue;
      }
      builder.set_family_weight(*parent, static_cast<double>(weight));
      for (const EntityIndex child : children) {
        builder.add_link(child, *parent);
      }
    }
    return builder.build();
  }

  [[nodiscard]] Score score(const Plan& plan, PlanOptions options) const {
    std::vector<Node> nodes;
    for (const std::int64_t speed : speeds) {
      nodes.push_back({.name = std::to_string(nodes.size()), .speed = static_cast<double>(speed)});
    }
    options.imbalance = percent / 100.0;
    return score_plan(hierarchy(), Machine(nodes), plan, options);
  }

  [[nodiscard]] bool is_balanced(const Plan& plan) const {
    const std::int64_t all_speeds = std::reduce(speeds.begin(), speeds.end());
    for (const Numbers& column : weights) {
      const std::int64_t total = std::reduce(column.begin(), column.end());
      for (NodeId node = 0; node < std::ssize(speeds); ++node) {
        std::int64_t load = 0;
        for (std::size_t entity = 0; entity < column.size(); ++entity) {
          load += plan.node_of[entity] == node ? column[entity] : 0;
        }
        if (load > (total * speeds[node] + all_speeds - 1) / all_speeds * (100 + percent) / 100) {
          return false;
        }
      }
    }
    return true;
  }

  [[nodiscard]] std::int64_t cost(const Plan& plan, Objective objective) const {
    std::int64_t sum = 0;
    for (const auto& [parent, children, weight] : families) {
      unsigned holders = 0;
      for (const EntityIndex child : children) {
        holders |= 1U << plan.node_of[child];
      }
      const bool is_stray = parent && (holders & 1U << plan.node_of[*parent]) == 0;
      sum += weight * (std::popcount(holders) - 1);
      sum += objective == Objective::traffic && is_stray ? weight : 0;
    }
    return sum;
  }
};

std::int64_t bound_of(const Score& score) {
  return std::stoll(score.lower_bound.value().to_string());
}

/// Returns a graph, hypergraph or hierarchy of up to 11 entities. Weights may be equal, zero, or so
/// large that the rounding of a double would show in the bound.
Instance random_instance(std::mt19937_64& random) {
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  const auto draw_weights = [&](std::int64_t count) {
    const std::int64_t end = Numbers{1, 4, 30, 900'000'000'000'000}[below(4)];
    Numbers weights(count);
    std::ranges::generate(weights, [&] { return end == 1 ? 1 : below(end); });
    return weights;
  };
  Instance instance{.speeds = Numbers(2 + below(3), 1), .percent = static_cast<int>(below(4) * 10)};
  if (below(2) == 0) {
    std::ranges::generate(instance.speeds, [&] { return 1 + below(3); });
  }
  const auto count = static_cast<EntityIndex>(15 - 2 * std::ssize(instance.speeds) - below(3));
  instance.weights.resize(below(4) == 0 ? 2 : 1);
  std::ranges::generate(instance.weights, [&] { return draw_weights(count); });

  const std::int64_t most_children = 2 + below(4);
  const bool has_parents = below(2) == 0;
  for (const std::int64_t weight : draw_weights(count - 2 + below(count))) {
    const auto first = static_cast<EntityIndex>(instance.families.size());
    Instance::Family& family = instance.families.emplace_back();
    family.weight = weight;
    family.parent = has_parents && first < count - 1 ? std::optional(first) : std::nullopt;
    family.children.resize(count - (family.parent ? first + 1 : 0));
    std::iota(family.children.begin(), family.children.end(), family.parent ? first + 1 : 0);
    for (const auto size = 2 + below(most_children - 1); std::ssize(family.children) > size;) {
      family.children.erase(family.children.begin() + below(std::ssize(family.children)));
    }
  }
  return instance;
}

struct Extremes {
  std::int64_t least_cost;
  std::int64_t most_cost;
  Plan worst;
};

/// Tries every plan. Returns nothing if none is within the limits.
std::optional<Extremes> brute_force(const Instance& instance, Objective objective) {
  std::optional<Extremes> found;
  Plan plan{std::vector<NodeId>(instance.weights[0].size())};
  const auto has_no_carry = [&](NodeId& node) {
    return (++node %= std::ssize(instance.speeds)) > 0;
  };
  do {
    if (instance.is_balanced(plan)) {
      const std::int64_t cost = instance.cost(plan, objective);
      if (!found || cost > found->most_cost) {
        found = Extremes{found ? found->least_cost : cost, cost, plan};
      }
      found->least_cost = std::min(found->least_cost, cost);
    }
  } while (std::ranges::any_of(plan.node_of, has_no_carry));
  return found;
}

TEST(LowerBound, NeverExceedsTheOptimumAndOftenBeatsCounting) {
  std::mt19937_64 random(1);
  int feasible = 0;
  int raised = 0;
  int raised_to_optimum = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    SCOPED_TRACE(trial);
    const Instance instance = random_instance(random);
    const Objective objective = trial % 2 == 0 ? Objective::siblings : Objective::traffic;
    if (const std::optional<Extremes> plans = brute_force(instance, objective)) {
      const auto counted = bound_of(instance.score(plans->worst, {.objective = objective}));
      const auto packed =
          bound_of(instance.score(plans->worst, {.objective = objective, .effort = Effort::best}));
      ASSERT_LE(counted, packed);
      ASSERT_LE(packed, plans->least_cost);
      ++feasible;
      raised += packed > counted ? 1 : 0;
      raised_to_optimum += packed > counted && packed == plans->least_cost ? 1 : 0;
    }
  }
  EXPECT_GE(feasible, 600);
  EXPECT_GE(raised, feasible / 2);
  EXPECT_GE(raised_to_optimum, feasible / 10);
}

/// Returns grids of 12 by 40 entities, and two nodes for each grid.
Instance grids(int count) {
  Instance instance{.weights = {Numbers(std::int64_t{480} * count, 1)},
                    .speeds = Numbers(std::int64_t{2} * count, 1)};
  for (EntityIndex entity = 0; entity < 480 * count; ++entity) {
    if (entity % 12 > 0) {
      instance.families.push_back({.children = {entity - 1, entity}});
    }
    if (entity % 480 >= 12) {
      instance.families.push_back({.children = {entity - 12, entity}});
    }
  }
  return instance;
}

/// Gives each node an equal run of the entities.
Plan in_runs(const Instance& instance) {
  Plan plan{std::vector<NodeId>(instance.weights[0].size())};
  for (std::size_t entity = 0; entity < plan.node_of.size(); ++entity) {
    plan.node_of[entity] =
        static_cast<NodeId>(entity * instance.speeds.size() / plan.node_of.size());
  }
  return plan;
}

// No cut of a grid into halves is shorter than its short side.
TEST(LowerBound, ComesCloseToTheBisectionOfEachGridAtAnyThreadCount) {
  for (const int count : {1, 3}) {
    const Instance instance = grids(count);
    const Score score = instance.score(in_runs(instance), {.effort = Effort::best, .threads = 1});
    EXPECT_EQ(score.splits.to_double(), 12 * count);
    EXPECT_LE(bound_of(score), 12 * count);
    EXPECT_GE(bound_of(score), 9 * count);
    for (const int threads : {2, 3, 8}) {
      const PlanOptions options{.effort = Effort::best, .threads = threads};
      EXPECT_EQ(bound_of(instance.score(in_runs(instance), options)), bound_of(score));
    }
  }
}

// A ring that is cut into equal arcs has the fewest cuts, which is one for each node. With so many
// nodes every tree has a trunk, and one light family leaves counting with almost nothing.
TEST(LowerBound, ComesCloseToTheCutOfARingOnManyNodes) {
  Instance ring{.weights = {Numbers(200, 1)}, .speeds = Numbers(20, 1)};
  for (EntityIndex entity = 0; entity < 200; ++entity) {
    ring.families.push_back(
        {.children = {entity, (entity + 1) % 200}, .weight = entity == 199 ? 1 : 1000});
  }
  const std::int64_t bound = bound_of(ring.score(in_runs(ring), {.effort = Effort::best}));
  EXPECT_LE(bound, 19'001);
  EXPECT_GE(bound, 15'000);
}

// With heavy families the bound has many digits, so any change in the trees or their order shows.
TEST(LowerBound, HasTheSameDigitsAtAnyThreadCount) {
  Instance instance = grids(2);
  instance.speeds.resize(16, 1);
  for (Instance::Family& family : instance.families) {
    family.weight = 1'000'000'000;
  }
  const auto bound_on = [&](int threads) {
    return bound_of(
        instance.score(in_runs(instance), {.effort = Effort::best, .threads = threads}));
  };
  const std::int64_t serial = bound_on(1);
  EXPECT_GT(serial, 50'000'000'000);
  EXPECT_EQ(bound_on(2), serial);
  EXPECT_EQ(bound_on(8), serial);
}

TEST(LowerBound, ComesFromWhicheverWeightProvesMost) {
  Instance instance = grids(1);
  instance.weights.insert(instance.weights.begin(), Numbers(480, 0));
  EXPECT_EQ(bound_of(instance.score(in_runs(instance), {})), 1);
  EXPECT_GE(bound_of(instance.score(in_runs(instance), {.effort = Effort::best})), 9);
}

TEST(LowerBound, IsLooseWhereFamiliesOverlapUntilTreesArePacked) {
  const Instance instance = grids(1);
  Score score = instance.score(in_runs(instance), {});
  EXPECT_TRUE(score.bound_is_loose);
  EXPECT_FALSE(instance.score(in_runs(instance), {.effort = Effort::best}).bound_is_loose);

  for (const std::int64_t steps : {std::int64_t{1}, detail::report_steps}) {
    detail::score_lower_bound(instance.hierarchy(), Machine::uniform(2), {}, steps, score);
    EXPECT_EQ(score.bound_is_loose, steps == 1);
  }
}

TEST(LowerBound, IsNotLooseOnATreeHoweverPoorThePlan) {
  Instance path{.weights = {Numbers(20, 1)}, .speeds = {1, 1}};
  Plan alternating{{0}};
  for (EntityIndex entity = 1; entity < 20; ++entity) {
    path.families.push_back({.children = {entity - 1, entity}});
    alternating.node_of.push_back(entity % 2);
  }
  const Score score = path.score(alternating, {});
  EXPECT_EQ(std::pair(score.splits.to_double(), bound_of(score)), std::pair(19.0, std::int64_t{1}));
  EXPECT_FALSE(score.bound_is_loose);
}

}  // namespace
}  // namespace kinplace::test
