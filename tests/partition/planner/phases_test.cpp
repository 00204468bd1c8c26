#include <algorithm>
#include <atomic>
#include <latch>
#include <numeric>
#include <set>
#include <thread>
#include <tuple>

#include <gtest/gtest.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "partition/planner/samples.hpp"
#include "planner/coarsening/communities.hpp"
#include "planner/coarsening/levels.hpp"
#include "planner/core/best_of.hpp"
#include "planner/flows/pair_flows.hpp"
#include "planner/initial/starts.hpp"
#include "planner/objective.hpp"
#include "planner/refinement/refine.hpp"

namespace kinplace::detail {
namespace {

using test::figures_of;
using test::Sample;

/// Returns the sample's hypergraph for the traffic objective, with vertex i for entity i.
Hypergraph traffic_graph(const Sample& sample) {
  const Hierarchy hierarchy = sample.build();
  Labels vertices;
  const Families families(hierarchy.data(), vertices);
  std::vector<EntityIndex> entities(sample.size());
  std::iota(entities.begin(), entities.end(), 0);
  return contract(objective_graph(families, Measure::traffic),
                  {vertices.condense(entities), sample.size()});
}

Goal goal_for(const Sample& sample, NodeId nodes, int percent) {
  return {std::vector<Weight>(nodes, test::limit_of(sample.weights, nodes, percent)), nodes};
}

Assignment round_robin(Vertex vertices, NodeId nodes) {
  Assignment node_of(vertices);
  for (Vertex vertex = 0; vertex < vertices; ++vertex) {
    node_of[vertex] = vertex % nodes;
  }
  return node_of;
}

TEST(Gains, PredictWhatEveryMoveChanges) {
  constexpr NodeId nodes = 5;
  std::mt19937_64 random(10);
  for (int trial = 0; trial < 20; ++trial) {
    const Sample sample = test::varied_sample(40, random);
    const Hypergraph graph = traffic_graph(sample);
    const Goal goal = goal_for(sample, nodes, 3);
    Gains gains(graph, goal, round_robin(sample.size(), nodes));
    const Placement& placement = gains.placement();
    for (int step = 0; step < 200; ++step) {
      const auto vertex = static_cast<Vertex>(test::draw(random, 0, sample.size() - 1));
      const NodeId to = (placement.node_of(vertex) + test::draw(random, 1, nodes - 1)) % nodes;
      const Gains::Row row = gains.row(vertex);
      const auto link = std::ranges::find(row.links, to, &Gains::Link::node);
      const Weight expected =
          placement.cost() - row.base - (link == row.links.end() ? 0 : link->weight);
      gains.move(vertex, to);
      ASSERT_EQ(figures_of(sample, placement.assignment(), nodes).traffic(), expected);
      ASSERT_EQ(placement.cost(), expected);
    }
  }
}

TEST(Levels, KeepTheCostOfAnAssignmentAndNeverJoinRegions) {
  std::mt19937_64 draws(11);
  const Sample sample = test::random_sample({.entities = 2000, .most_parents = 3}, draws);
  const Hypergraph graph = traffic_graph(sample);
  const Assignment regions = round_robin(sample.size(), 3);
  Random random(0);
  Levels levels(graph, regions, {.weight = 50, .count = 100}, random);
  EXPECT_LE(levels.coarsest().vertex_count(), 200);
  EXPECT_LE(std::ranges::max(levels.coarsest().weights()), 50);
  Assignment node_of = levels.condense(regions);
  EXPECT_EQ(evaluate(levels.coarsest(), goal_for(sample, 3, 3), node_of).quality.cost,
            figures_of(sample, regions, 3).traffic());
  while (!levels.at_finest()) {
    node_of = levels.uncoarsen(node_of);
  }
  EXPECT_EQ(node_of, regions);
}

/// Returns cliques of ten entities, each joined to the next by one edge.
Sample chain_of_cliques(EntityIndex cliques) {
  Sample sample{.weights = std::vector<Weight>(std::size_t{10} * cliques, 1)};
  for (EntityIndex entity = 1; entity < sample.size(); ++entity) {
    for (EntityIndex other = std::min(entity - entity % 10, entity - 1); other < entity; ++other) {
      sample.families.push_back({.children = {other, entity}});
    }
  }
  return sample;
}

TEST(Communities, DoNotSpanCliquesThatOneEdgeJoins) {
  Random random(0);
  const auto community_of =
      find_communities(traffic_graph(chain_of_cliques(6)), Tie::by_weight, random);
  for (Vertex vertex = 10; vertex < std::ssize(community_of); ++vertex) {
    EXPECT_NE(community_of[vertex], community_of[vertex - 10]);
  }
  EXPECT_LE(std::set(community_of.begin(), community_of.end()).size(), 12);
}

TEST(Metis, HalvesAChainOfCliquesAtItsMiddleEdge) {
  const Sample sample = chain_of_cliques(6);
  Random random(0);
  const auto sides = bisect_with_metis(traffic_graph(sample), {31, 31}, random);
  ASSERT_TRUE(sides);
  EXPECT_EQ(figures_of(sample, *sides, 2).splits, 1);
}

TEST(Flows, StraightenASlantedCutOfAGrid) {
  constexpr Vertex rows = 12;
  constexpr Vertex columns = 40;
  const Sample sample = test::grid(rows, columns);
  const Hypergraph graph = traffic_graph(sample);
  const Goal goal = goal_for(sample, 2, 3);
  Assignment slanted(sample.size());
  for (Vertex cell = 0; cell < sample.size(); ++cell) {
    slanted[cell] = cell % columns < columns / 2 - 1 + cell / columns / 4 ? 0 : 1;
  }
  Gains gains(graph, goal, slanted);
  Random random(0);
  improve_by_flows(gains, random);
  const auto figures = figures_of(sample, gains.placement().assignment(), 2);
  EXPECT_EQ(figures.splits, rows);
  EXPECT_LE(figures.max_load, goal.limits[0]);
}

TEST(Flows, MoveVerticesOnlyToLowerTheCostWithinTheGoal) {
  constexpr NodeId nodes = 4;
  std::mt19937_64 draws(12);
  Random random(0);
  int improved = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Sample sample = test::varied_sample(120, draws);
    const Hypergraph graph = traffic_graph(sample);
    const Goal goal = goal_for(sample, nodes, 20);
    const Candidate start =
        refine(graph, goal, round_robin(sample.size(), nodes), Refinement::repair, random);
    Gains gains(graph, goal, start.node_of);
    const bool moved = !improve_by_flows(gains, random).empty();
    const auto figures = figures_of(sample, gains.placement().assignment(), nodes);
    EXPECT_LE(figures.traffic(), start.quality.cost - (moved ? 1 : 0));
    EXPECT_LE(figures.max_load, goal.limits[0]);
    EXPECT_EQ(figures.empty_nodes, 0);
    improved += moved ? 1 : 0;
  }
  EXPECT_GE(improved, 50);
}

TEST(Attempts, AreAllMadeWhileAnOuterOneRunsOutOfMemory) {
  if (tbb::this_task_arena::max_concurrency() < 2) {
    GTEST_SKIP() << "it needs two threads";
  }
  std::latch both_begun(2);
  std::atomic<int> made = 0;
  const Attempt inner = [&](int, Random&) {
    ++made;
    return Candidate{};
  };
  const Attempt outer = [&](int index, Random& random) {
    both_begun.arrive_and_wait();
    if (index == 0) {
      throw std::bad_alloc();
    }
    while (!tbb::is_current_task_group_canceling()) {
      std::this_thread::yield();
    }
    return best_of(5, random, inner);
  };
  EXPECT_THROW(std::ignore = best_of(2, Random(0), outer), std::bad_alloc);
  EXPECT_EQ(made, 5);
}

}  // namespace
}  // namespace kinplace::detail
