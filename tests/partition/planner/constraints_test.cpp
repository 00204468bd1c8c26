#include <algorithm>
#include <numeric>
#include <string>

#include "partition/checks.hpp"
#include "partition/planner/brute_force.hpp"

namespace kinplace::test {
namespace {

TEST(Constraints, TinyCasesAgreeWithBruteForce) {
  int solved = 0;
  for (int seed = first_seed(); seed < first_seed() + 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    solved += expect_as_brute_force(tiny_cluster_sample(random), by_turns(seed)) ? 1 : 0;
  }
  EXPECT_GT(solved, 300);
  EXPECT_LT(solved, 900);
}

TEST(Constraints, TinyCasesWithACapOnMovesAgreeWithBruteForce) {
  int solved = 0;
  for (int seed = first_seed(); seed < first_seed() + 600; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = tiny_cluster_sample(random);
    for (EntityIndex entity = 0; entity < cluster.sample.size(); ++entity) {
      const NodeId least = draw(random, 0, 4) == 0 ? OldPlan::lost_node : 0;
      cluster.old.push_back(static_cast<NodeId>(draw(random, least, cluster.node_count() - 1)));
    }
    cluster.moved_percent = static_cast<int>(draw(random, 0, 10) * 10);
    solved += expect_as_brute_force(cluster, by_turns(seed)) ? 1 : 0;
  }
  EXPECT_GT(solved, 150);
  EXPECT_LT(solved, 500);
}

TEST(Constraints, TheScoreFindsEveryBrokenOne) {
  for (int seed = 0; seed < 2000; ++seed) {
    std::mt19937_64 random(seed);
    const ClusterSample cluster = tiny_cluster_sample(random);
    Nodes node_of(cluster.sample.size());
    std::ranges::generate(node_of, [&] { return draw(random, 0, cluster.node_count() - 1); });
    const Score score = cluster.score(node_of);
    ASSERT_EQ(score.broken_constraint.empty(), cluster.meets_constraints(node_of)) << seed;
    ASSERT_EQ(score.balanced, cluster.meets_limits(node_of)) << seed;
  }
}

/// Places the entities heaviest first, each on the node with most room.
Nodes greedy_plan(const ClusterSample& cluster, std::mt19937_64& random) {
  std::vector<EntityIndex> order(cluster.sample.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  std::ranges::stable_sort(order, std::greater{},
                           [&](auto at) { return cluster.sample.weights[at]; });
  std::vector<std::int64_t> rooms = cluster.limits();
  Nodes node_of(order.size());
  for (const EntityIndex entity : order) {
    node_of[entity] = static_cast<NodeId>(std::ranges::max_element(rooms) - rooms.begin());
    rooms[node_of[entity]] -= cluster.sample.weights[entity];
  }
  return node_of;
}

TEST(Constraints, PlantedSolutionsAreMatchedInLargerCases) {
  int within_reach = 0;
  int balanced = 0;
  for (int seed = first_seed(); seed < first_seed() + 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<int> speeds(draw(random, 3, 12));
    std::ranges::generate(speeds, [&] { return draw(random, 1, 4); });
    ClusterSample cluster{
        .sample = varied_sample(static_cast<EntityIndex>(draw(random, 30, 600)), random),
        .nodes = nodes_with(speeds, 1 + seed % 3 / 2)};
    const Nodes witness = greedy_plan(cluster, random);
    plant_constraints(cluster, witness, static_cast<int>(draw(random, 2, 30)), 5, random);
    ASSERT_TRUE(cluster.meets_constraints(witness));

    const Nodes node_of = cluster.plan({.objective = by_turns(seed)});
    EXPECT_TRUE(cluster.meets_constraints(node_of));
    within_reach += cluster.meets_limits(witness) ? 1 : 0;
    balanced += cluster.meets_limits(witness) && cluster.meets_limits(node_of) ? 1 : 0;
  }
  EXPECT_GT(within_reach, 50);
  EXPECT_GE(balanced, within_reach - 2);
}

TEST(Constraints, ThePlanDoesNotDependOnTheThreads) {
  std::mt19937_64 random(7);
  ClusterSample cluster{.sample = random_sample({.entities = 5000, .most_parents = 2}, random),
                        .nodes = nodes_with({1, 2, 4, 1, 2, 4}, 2)};
  plant_constraints(cluster, greedy_plan(cluster, random), 50, 10, random);
  EXPECT_EQ(cluster.plan({.threads = 1}), cluster.plan({.threads = 0}));
}

/// Returns `families` families of `size` children each, under roots of weight 0.
ClusterSample equal_families(int families, int size, std::vector<Node> nodes) {
  ClusterSample cluster{.nodes = std::move(nodes)};
  for (int family = 0; family < families; ++family) {
    auto& children = cluster.sample.families.emplace_back(cluster.sample.size()).children;
    children.resize(size);
    std::iota(children.begin(), children.end(), cluster.sample.size() + 1);
    cluster.sample.weights.push_back(0);
    cluster.sample.weights.resize(cluster.sample.size() + size, 1);
  }
  cluster.constraints.resize(cluster.sample.size());
  return cluster;
}

TEST(Constraints, FamiliesFollowAChildThatIsPinnedOrNeedsAGpu) {
  ClusterSample cluster = equal_families(800, 10, nodes_with({4, 2, 1, 1}));
  cluster.nodes[1].gpus = cluster.nodes[2].gpus = 1;
  for (int family = 0; family < 160; ++family) {
    cluster.constraints[cluster.sample.families[family].children[3]].pin =
        cluster.nodes[family % 4].name;
    cluster.constraints[cluster.sample.families[799 - family].children[5]].needs = {"gpu"};
  }
  for (const Objective objective : {Objective::siblings, Objective::traffic}) {
    const Nodes node_of = cluster.plan({.objective = objective});
    EXPECT_TRUE(cluster.meets_constraints(node_of) && cluster.meets_limits(node_of));
    EXPECT_EQ(cluster.figures(node_of).traffic(), 0);
  }
}

TEST(Constraints, MemoryAndLoadAreBothMetWhereEachAloneWouldBreakTheOther) {
  ClusterSample cluster = equal_families(8, 500, nodes_with({1, 1, 1, 1}));
  for (EntityIndex entity = 0; entity < cluster.sample.size(); ++entity) {
    const bool is_bulky = entity < cluster.sample.size() / 4;
    cluster.constraints[entity].memory = cluster.sample.weights[entity] * (is_bulky ? 97 : 1);
  }
  for (Node& node : cluster.nodes) {
    node.memory = 25'000 * 105 / 100;
  }
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_LE(cluster.figures(node_of).splits, 12);
}

TEST(Constraints, WhatANodeHasNoMemoryForIsSpreadEvenly) {
  ClusterSample cluster = equal_families(400, 10, nodes_with({1, 1, 1, 1, 1}));
  for (EntityIndex entity = 0; entity < cluster.sample.size(); ++entity) {
    cluster.constraints[entity].memory = cluster.sample.weights[entity];
  }
  cluster.nodes[0].memory = 200;
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_LE(std::ranges::max(cluster.loads(node_of)), (4000 - 200) / 4 * 105 / 100);
  EXPECT_TRUE(mentions(cluster.score(node_of).imbalance_cause, {"hard constraints"}));
}

TEST(Constraints, AGroupAboveEveryLimitGetsANodeToItself) {
  ClusterSample cluster = equal_families(100, 10, nodes_with({1, 1, 1, 1}));
  for (EntityIndex entity = 0; entity < 40 * 11; ++entity) {
    cluster.constraints[entity].together = {"store"};
  }
  cluster.constraints[0].pin = "n2";
  const Nodes node_of = cluster.plan();
  const auto loads = cluster.loads(node_of);
  EXPECT_EQ(loads[2], 400);
  EXPECT_LE(std::max({loads[0], loads[1], loads[3]}), 206);
  EXPECT_TRUE(mentions(cluster.score(node_of).imbalance_cause, {"n2", "'store'"}));
}

TEST(Constraints, OversizeEntitiesTakeNodesThatTheRulesLeaveToThem) {
  ClusterSample cluster = equal_families(60, 10, nodes_with(std::vector<int>(6, 1), 3));
  for (EntityIndex entity = 0; entity < 10 * 11; ++entity) {
    cluster.constraints[entity].pin = "n0";
  }
  for (const EntityIndex heavy : {20 * 11, 30 * 11}) {
    cluster.sample.weights[heavy] = 5000;
    cluster.constraints[heavy].apart = {"heavy"};
  }
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  auto loads = cluster.loads(node_of);
  std::ranges::sort(loads);
  EXPECT_EQ(loads[5], 5000);
  EXPECT_EQ(loads[4], 5000);
  EXPECT_LE(loads[3], 154);
}

TEST(Constraints, MoreThanTheNodesWithAGpuHoldIsSharedAmongThemInWholeFamilies) {
  ClusterSample cluster = equal_families(200, 10, nodes_with(std::vector<int>(8, 1), 2));
  cluster.nodes[0].gpus = cluster.nodes[1].gpus = 1;
  for (EntityIndex entity = 0; entity < 100 * 11; ++entity) {
    cluster.constraints[entity].needs = {"gpu"};
  }
  const Nodes node_of = cluster.plan();
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_LE(std::ranges::max(cluster.loads(node_of)), 500 * 103 / 100);
  EXPECT_EQ(cluster.figures(node_of).traffic(), 0);
}

/// Returns the conflict message when entities 1 and up get these constraints, among many without.
std::string conflict_of(const std::vector<Constraints>& constraints, std::vector<Node> nodes) {
  ClusterSample cluster = equal_families(20, 10, std::move(nodes));
  std::ranges::copy(constraints, cluster.constraints.begin() + 1);
  try {
    static_cast<void>(cluster.plan());
  } catch (const ConflictError& error) {
    EXPECT_TRUE(error.proved());
    return error.what();
  }
  return "(no conflict)";
}

TEST(Conflicts, NameTheirEntities) {
  const std::vector<Node> nodes = nodes_with({1, 1, 1, 1}, 2);
  EXPECT_TRUE(mentions(conflict_of({{.pin = "n9"}}, nodes), {"proved", "'1'", "'n9'"}));
  EXPECT_TRUE(mentions(conflict_of({{.needs = {"gpu"}}}, nodes), {"'1'", "no node offers 'gpu'"}));
  EXPECT_TRUE(mentions(
      conflict_of({{.pin = "n0", .together = {"g"}}, {.pin = "h1", .together = {"g"}}}, nodes),
      {"'1' (pin n0, together g), '2' (pin h1, together g)"}));
  EXPECT_TRUE(mentions(conflict_of({{.together = {"g"}, .apart = {"x"}},
                                    {.together = {"g", "h"}},
                                    {.together = {"h"}, .apart = {"x"}}},
                                   nodes),
                       {"together and apart", "'1'", "'3'"}));
  EXPECT_TRUE(mentions(conflict_of({{.apart = {"x"}}, {.apart = {"x"}}, {.apart = {"x"}}}, nodes),
                       {"3 entities", "only 2", "'1'", "'2'", "'3'"}));
}

TEST(Conflicts, NameOnlyTheEntitiesOfAnOddCycleOfRivals) {
  const std::string message = conflict_of({{.apart = {"a", "b"}},
                                           {.apart = {"b", "c"}},
                                           {.apart = {"c", "d", "tail"}},
                                           {.apart = {"d", "e"}},
                                           {.apart = {"e", "a"}},
                                           {.apart = {"tail"}}},
                                          nodes_with(std::vector<int>(64, 1), 32));
  EXPECT_TRUE(mentions(message, {"'1'", "'2'", "'3'", "'4'", "'5'"}));
  EXPECT_FALSE(mentions(message, {"'6'"}));
}

TEST(Conflicts, OfMemoryGiveTheSizes) {
  constexpr std::int64_t gib = 1 << 30;
  std::vector<Node> nodes = nodes_with({1, 1});
  nodes[0].memory = nodes[1].memory = 8 * gib;
  EXPECT_TRUE(
      mentions(conflict_of({{.memory = 17 * gib / 2}}, nodes), {"8.5 GiB", "8 GiB", "'1'"}));
  EXPECT_TRUE(mentions(conflict_of({4, {.memory = 5'000'000'000}}, nodes), {"20 GB", "16 GiB"}));
  std::vector<Constraints> three_large(3, {.memory = 5 * gib});
  three_large.push_back({.memory = 1});
  const std::string message = conflict_of(three_large, nodes);
  EXPECT_TRUE(mentions(message, {"memory", "'1'", "'2'", "'3'"}));
  EXPECT_FALSE(mentions(message, {"'4'"}));
}

TEST(Conflicts, OfMoreLargeEntitiesThanNodesAreProvedByCounting) {
  std::vector<Node> nodes = nodes_with(std::vector<int>(16, 1));
  for (Node& node : nodes) {
    node.memory = 16;
  }
  std::vector<Constraints> large(17, {.memory = 9});
  large[0].pin = "n3";
  EXPECT_TRUE(mentions(conflict_of(large, nodes), {"17 entities", "only 16"}));
}

TEST(Conflicts, SayWhereTheSearchGaveUp) {
  // Even sizes cannot exactly fill two odd memories, but only a parity argument shows that.
  ClusterSample cluster = equal_families(6, 10, nodes_with({1, 1}));
  std::mt19937_64 random(1);
  std::int64_t total = 0;
  for (Constraints& wishes : cluster.constraints) {
    total += wishes.memory = 4 * draw(random, 1000, 100'000);
  }
  cluster.nodes[0].memory = total / 2 + 1;
  cluster.nodes[1].memory = total / 2 - 1;
  try {
    static_cast<void>(cluster.plan({.effort = Effort::fast}));
    ADD_FAILURE() << "there is no such plan";
  } catch (const ConflictError& error) {
    EXPECT_FALSE(error.proved());
    EXPECT_TRUE(mentions(error.what(), {"gave up", "memory"}));
  }
}

}  // namespace
}  // namespace kinplace::test
