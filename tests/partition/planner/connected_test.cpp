#include <algorithm>
#include <map>
#include <set>

#include "partition/checks.hpp"
#include "partition/planner/brute_force.hpp"

namespace kinplace::test {
namespace {

/// Counts the nodes that hold several pieces of one component.
NodeId count_disconnected(const Sample& sample, const Nodes& node_of) {
  const std::vector<int> component_of = pieces_of(sample, Nodes(sample.size(), 0));
  const std::vector<int> piece_of = pieces_of(sample, node_of);
  std::map<std::pair<NodeId, int>, int> first_piece;
  std::set<NodeId> nodes;
  for (EntityIndex entity = 0; entity < sample.size(); ++entity) {
    const std::pair place(node_of[entity], component_of[entity]);
    if (first_piece.emplace(place, piece_of[entity]).first->second != piece_of[entity]) {
      nodes.insert(node_of[entity]);
    }
  }
  return static_cast<NodeId>(nodes.size());
}

Nodes expect_connected_plan(const ClusterSample& cluster, PlanOptions options = {}) {
  options.connected = true;
  Nodes node_of = cluster.plan(options);
  EXPECT_EQ(count_disconnected(cluster.sample, node_of), 0);
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_EQ(cluster.figures(node_of).empty_nodes, 0);
  return node_of;
}

/// Returns a grid of 8 by 20 cells on two nodes. Its first and last five columns are lobes, which
/// together are half of it. Each hangs on the middle by one edge, of weight `bridge`.
ClusterSample two_lobes(std::int64_t bridge) {
  Sample sample = grid(8, 20);
  const auto joins_lobe = [](const Sample::Family& edge) {
    return edge.children[0] % 10 == 4 && edge.children[1] % 10 == 5;
  };
  std::erase_if(sample.families, joins_lobe);
  sample.families.push_back({.children = {4, 5}, .weight = bridge});
  sample.families.push_back({.children = {14, 15}, .weight = bridge});
  return {.sample = sample, .nodes = nodes_with({1, 1})};
}

TEST(Connected, GridsAndGeometricGraphsGetConnectedNodesWithinLimits) {
  int disconnected_unasked = 0;
  for (int seed = first_seed(); seed < first_seed() + 18; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<int> speeds(draw(random, 2, 24));
    std::ranges::generate(speeds, [&] { return draw(random, 1, 1 + seed % 2); });
    const auto rows = static_cast<EntityIndex>(draw(random, 20, 50));
    const ClusterSample cluster{
        .sample = seed % 3 == 0 ? grid(rows, 40) : geometric_graph(rows * 40, 10, random),
        .nodes = nodes_with(speeds)};
    const PlanOptions options{.effort = seed % 5 == 0 ? Effort::fast : Effort::standard};
    disconnected_unasked += count_disconnected(cluster.sample, cluster.plan(options)) > 0 ? 1 : 0;
    expect_connected_plan(cluster, options);
  }
  EXPECT_GE(disconnected_unasked, 5);
}

TEST(Connected, TheCheapestPlanIsGivenUpIfItIsDisconnected) {
  const ClusterSample cluster = two_lobes(1);
  const Nodes cheapest = cluster.plan({.effort = Effort::best});
  EXPECT_EQ(cluster.figures(cheapest).splits, 2);
  EXPECT_EQ(cluster.score(cheapest, {.connected = true}).disconnected_nodes, 1);
  EXPECT_LE(cluster.figures(expect_connected_plan(cluster, {.effort = Effort::best})).splits, 10);
}

TEST(Connected, FamiliesOfWeightZeroJoinComponents) {
  const ClusterSample cluster = two_lobes(0);
  EXPECT_EQ(cluster.figures(cluster.plan()).splits, 0);
  expect_connected_plan(cluster);
}

TEST(Connected, AFamilyOfWeightZeroConnectsANode) {
  ClusterSample cluster = two_lobes(1);
  cluster.sample.families.push_back({.children = {0, 19}, .weight = 0});
  EXPECT_EQ(cluster.figures(expect_connected_plan(cluster, {.effort = Effort::best})).splits, 2);
}

TEST(Connected, LimitsWinOnAStar) {
  ClusterSample cluster{.sample = {.weights = std::vector<std::int64_t>(200, 1)},
                        .nodes = nodes_with({1, 1, 1, 1})};
  for (EntityIndex leaf = 1; leaf < 200; ++leaf) {
    cluster.sample.families.push_back({.children = {0, leaf}});
  }
  const Nodes node_of = cluster.plan({.connected = true});
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_EQ(count_disconnected(cluster.sample, node_of), 3);
  EXPECT_EQ(cluster.score(node_of, {.connected = true}).disconnected_nodes, 3);
}

TEST(Connected, PinsWinWhereTheyCutANodeInTwo) {
  ClusterSample cluster = two_lobes(1);
  cluster.constraints.resize(cluster.sample.size());
  cluster.constraints[0].pin = cluster.constraints[19].pin = "n0";
  cluster.constraints[5].pin = "n1";  // Every path out of the first lobe passes this cell.
  const Nodes node_of = cluster.plan({.connected = true});
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_EQ(cluster.score(node_of, {.connected = true}).disconnected_nodes, 1);
}

TEST(Connected, NodesGrowAroundTheirPins) {
  for (int seed = first_seed(); seed < first_seed() + 10; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster{.sample = grid(24, 24), .nodes = nodes_with({1, 1, 1, 1}), .percent = 10};
    cluster.constraints.resize(cluster.sample.size());
    for (int pin = 0; pin < 8; ++pin) {
      const std::int64_t quarter = pin % 4;
      const std::int64_t row = quarter / 2 * 12 + draw(random, 0, 11);
      const std::int64_t column = quarter % 2 * 12 + draw(random, 0, 11);
      cluster.constraints[row * 24 + column].pin = cluster.nodes[quarter].name;
    }
    expect_connected_plan(cluster);
  }
}

TEST(Connected, LeastLoadsAndSeveralWeightsAreMetToo) {
  ClusterSample cluster = two_lobes(1);
  cluster.percent = 20;
  std::vector<std::int64_t>& second = cluster.sample.further_weights.emplace_back();
  for (EntityIndex cell = 0; cell < cluster.sample.size(); ++cell) {
    second.push_back(cell / 20);
  }
  EXPECT_TRUE(cluster.meets_least_loads(expect_connected_plan(cluster, {.min_load = 0.95}), 95));
}

TEST(Connected, NeverCostsAConstraintOrALimit) {
  for (int seed = first_seed(); seed < first_seed() + 18; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    ClusterSample cluster = varied_cluster_sample(seed, random);
    const Nodes witness = plant_weights(cluster, 1 + seed / 9 % 2, random);
    if (seed % 2 == 0) {
      plant_constraints(cluster, witness, 30, 20, random);
    }
    const Nodes node_of = cluster.plan({.connected = true});
    EXPECT_TRUE(cluster.meets_constraints(node_of));
    EXPECT_TRUE(cluster.meets_limits(node_of));
    EXPECT_EQ(cluster.score(node_of, {.connected = true}).disconnected_nodes,
              count_disconnected(cluster.sample, node_of));
  }
}

}  // namespace
}  // namespace kinplace::test
