#include <algorithm>

#include "partition/checks.hpp"
#include "partition/planner/cluster_samples.hpp"

namespace kinplace::test {
namespace {

struct Setting {
  int most_parents;
  Objective objective;
};

/// A fixture whose old plan is a fresh plan of a random sample on 16 nodes.
class Replanning : public testing::TestWithParam<Setting> {
 protected:
  Replanning() {
    cluster.sample = random_sample({.entities = GetParam().most_parents == 1 ? 20'000 : 4000,
                                    .most_parents = GetParam().most_parents,
                                    .heaviest = 5},
                                   random);
    resize(16);
    cluster.old = plan();
  }

  void resize(int nodes) { cluster.nodes = nodes_with(std::vector<int>(nodes, 1)); }
  [[nodiscard]] Nodes plan() const { return cluster.plan({.objective = GetParam().objective}); }
  [[nodiscard]] Nodes fresh_plan() const {
    ClusterSample fresh = cluster;
    fresh.old.clear();
    return fresh.plan({.objective = GetParam().objective});
  }

  void expect_nearly_as_good_as_fresh(const Nodes& node_of) const {
    EXPECT_TRUE(cluster.meets_limits(node_of));
    EXPECT_EQ(cluster.figures(node_of).empty_nodes, 0);
    EXPECT_LE(cluster.figures(node_of).traffic(),
              cluster.figures(fresh_plan()).traffic() * 5 / 4 + cluster.node_count());
  }

  std::mt19937_64 random{11};
  ClusterSample cluster;
};

TEST_P(Replanning, MovesNothingWhereNothingHasChanged) {
  EXPECT_EQ(plan(), cluster.old);
}

TEST_P(Replanning, FillsANewNodeWithLittleMoreThanItsShare) {
  resize(17);
  const Nodes node_of = plan();
  expect_nearly_as_good_as_fresh(node_of);
  EXPECT_LE(cluster.moved_weight(node_of) * 2 * 17, cluster.total_weight() * 3);
}

TEST_P(Replanning, MovesLittleBesideTheEntitiesOfALostNode) {
  resize(15);
  std::ranges::replace(cluster.old, 15, OldPlan::lost_node);
  const Nodes node_of = plan();
  EXPECT_TRUE(cluster.meets_limits(node_of));
  EXPECT_LE(cluster.moved_weight(node_of) * 2 * 16, cluster.total_weight() * 3);
  const Moves moves = count_moves(cluster.sample.build(), {cluster.old}, {node_of});
  EXPECT_EQ(moves.weight.digits, cluster.moved_weight(node_of));
}

TEST_P(Replanning, MovesLittleAfterATenthOfTheWeightsDouble) {
  for (std::int64_t& weight : cluster.sample.weights) {
    weight *= draw(random, 0, 9) == 0 ? 2 : 1;
  }
  const Nodes node_of = plan();
  expect_nearly_as_good_as_fresh(node_of);
  EXPECT_LE(cluster.moved_weight(node_of) * 50, cluster.total_weight());
}

TEST_P(Replanning, PlacesNewEntitiesBesideTheirFamilies) {
  std::fill(cluster.old.end() - 200, cluster.old.end(), OldPlan::new_entity);
  const Nodes node_of = plan();
  expect_nearly_as_good_as_fresh(node_of);
  EXPECT_LE(cluster.moved_weight(node_of) * 50, cluster.total_weight());
}

TEST_P(Replanning, SpendsATightCapOnTheFullestNode) {
  for (EntityIndex entity = 0; entity < cluster.sample.size(); ++entity) {
    cluster.sample.weights[entity] *= cluster.old[entity] == 3   ? 3
                                      : cluster.old[entity] == 9 ? 2
                                                                 : 1;
  }
  cluster.moved_percent = 4;
  const Nodes node_of = plan();
  EXPECT_TRUE(cluster.meets_constraints(node_of));
  EXPECT_FALSE(cluster.meets_limits(node_of));
  EXPECT_LE(cluster.loads(node_of)[3],
            cluster.loads(cluster.old)[3] - cluster.total_weight() * 3 / 100);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Replanning,
                         testing::Values(Setting{1, Objective::siblings},
                                         Setting{1, Objective::traffic},
                                         Setting{2, Objective::traffic}));

TEST(Replan, KeepsAPlanThatMissesLimitsWhichNoPlanMeets) {
  std::mt19937_64 random(3);
  ClusterSample cluster{
      .sample = random_sample({.entities = 50, .lightest = 90, .heaviest = 110}, random),
      .nodes = nodes_with(std::vector<int>(40, 1))};
  cluster.old = cluster.plan();
  ASSERT_FALSE(cluster.meets_limits(cluster.old));
  EXPECT_EQ(cluster.plan(), cluster.old);
}

TEST(Replan, NamesWhatMustMoveBeyondTheCap) {
  const ClusterSample cluster{.sample = {.weights = {1, 1, 3, 5}},
                              .nodes = nodes_with({1, 1}),
                              .old = {0, 0, OldPlan::lost_node, 1},
                              .moved_percent = 20};
  try {
    static_cast<void>(cluster.plan());
    ADD_FAILURE() << "there is no such plan";
  } catch (const ConflictError& error) {
    EXPECT_TRUE(mentions(error.what(), {"proved", "a weight of 2 move, but 3", "'2'"}));
  }
}

TEST(Replan, RefusesBadArguments) {
  const Hierarchy hierarchy = Sample{.weights = {1, 1}}.build();
  const auto refusal = [&](const OldPlan& old, double cap) {
    return refusal_of([&] { return replan(hierarchy, Machine::uniform(2), old, {}, cap); });
  };
  EXPECT_TRUE(mentions(refusal({{0}}, 1), {"places 1", "has 2"}));
  EXPECT_TRUE(mentions(refusal({{0, 2}}, 1), {"node 2"}));
  EXPECT_TRUE(mentions(refusal({{0, 1}}, 10), {"from 0 to 1"}));
}

}  // namespace
}  // namespace kinplace::test
