#include <algorithm>
#include <atomic>
#include <latch>
#include <map>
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
#include "planner/core/connectivity.hpp"
#include "planner/core/contraction.hpp"
#include "planner/flows/pair_flows.hpp"
#include "planner/initial/bisection.hpp"
#include "planner/moves/local_search.hpp"
#include "planner/objective.hpp"
#include "planner/refinement/refine.hpp"

namespace kinplace::detail {
namespace {

using test::figures_of;
using test::Sample;

/// Returns the sample's hypergraph for the traffic objective, with vertex i for entity i.
Hypergraph traffic_graph(const Sample& sample, const Rules& rules = {}) {
  const Hierarchy hierarchy = sample.build();
  Labels vertices;
  Families families(hierarchy.data(), {hierarchy.data().weights}, vertices);
  families.set_rules(contract(rules, vertices));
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

Assignment scattered(Vertex vertices, NodeId nodes, std::mt19937_64& random) {
  Assignment node_of(vertices);
  std::ranges::generate(node_of, [&] { return test::draw(random, 0, nodes - 1); });
  return node_of;
}

/// Runs each test on plain graphs and on hypergraphs in the general layout.
class Layouts : public testing::TestWithParam<bool> {
 protected:
  /// Some edges of a plain graph repeat, and some weigh nothing.
  Sample sample_of(EntityIndex entities, int degree = 6) {
    if (!GetParam()) {
      return test::varied_sample(entities, random);
    }
    Sample sample = test::geometric_graph(entities, degree, random);
    std::ranges::generate(sample.weights, [&] { return test::draw(random, 0, 3); });
    for (std::size_t edge = 0; edge < sample.families.size(); edge += 10) {
      sample.families.push_back(sample.families[edge]);
    }
    for (Sample::Family& edge : sample.families) {
      edge.weight = test::draw(random, 0, 9);
    }
    return sample;
  }

  static Hypergraph graph_of(const Sample& sample) {
    Hypergraph graph = traffic_graph(sample);
    EXPECT_EQ(graph.is_plain(), GetParam());
    return graph;
  }

  /// Applies `improve` to random assignments that meet their goals.
  template <class Improve>
  void expect_lower_costs_within_limits(const Improve& improve) {
    Weight cost_before = 0;
    Weight cost_after = 0;
    for (int trial = 0; trial < 20; ++trial) {
      SCOPED_TRACE(trial);
      const Sample sample = sample_of(trial == 0 ? 3000 : 400);
      const auto nodes = static_cast<NodeId>(test::draw(random, 2, 9));
      const Hypergraph graph = graph_of(sample);
      const Goal goal = goal_for(sample, nodes, trial % 2 == 0 ? 3 : 150);
      Random stream(trial);
      const Candidate start = refine(graph, goal, scattered(sample.size(), nodes, random),
                                     trial % 3 == 2 ? quick_refinement : repair_only, stream);
      ASSERT_TRUE(start.quality.meets_goal());
      Gains gains(graph, goal, start.node_of);
      improve(gains, stream);
      const auto figures = figures_of(sample, gains.placement().assignment(), nodes);
      EXPECT_EQ(figures.traffic(), gains.placement().cost());
      EXPECT_LE(figures.traffic(), start.quality.cost);
      EXPECT_LE(figures.max_load, goal.limits[0]);
      EXPECT_EQ(figures.empty_nodes, 0);
      cost_before += start.quality.cost;
      cost_after += figures.traffic();
    }
    EXPECT_LT(cost_after, cost_before * 3 / 4);
  }

  std::mt19937_64 random{10};
};

INSTANTIATE_TEST_SUITE_P(Phases, Layouts, testing::Bool(),
                         [](const auto& is_plain) { return is_plain.param ? "plain" : "general"; });

TEST_P(Layouts, GainsPredictWhatEveryMoveChanges) {
  constexpr NodeId nodes = 5;
  for (int trial = 0; trial < 20; ++trial) {
    const Sample sample = sample_of(70);
    const Hypergraph graph = graph_of(sample);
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

/// Returns the gain of each vertex for each node that it has a link to, and for its own the base.
std::vector<std::map<NodeId, Weight>> rows_of(Gains& gains) {
  std::vector<std::map<NodeId, Weight>> rows(gains.placement().graph().vertex_count());
  for (Vertex vertex = 0; vertex < std::ssize(rows); ++vertex) {
    const Gains::Row row = gains.row(vertex);
    rows[vertex][gains.placement().node_of(vertex)] = row.base;
    for (const Gains::Link& link : row.links) {
      rows[vertex][link.node] = row.base + link.weight;
    }
  }
  return rows;
}

TEST_P(Layouts, MovesMadeAtOnceLeaveTheCostAndGainsOfSingleMoves) {
  constexpr NodeId nodes = 6;
  const Sample sample = sample_of(5000);
  const Hypergraph graph = graph_of(sample);
  const Goal goal = goal_for(sample, nodes, 3);
  Gains at_once(graph, goal, scattered(sample.size(), nodes, random));
  Gains singly(graph, goal, at_once.placement().assignment());
  for (const int count : {0, 1, 40, 5000, 3, 2500}) {
    SCOPED_TRACE(count);
    const auto before = rows_of(at_once);
    const auto order = Random(count).permutation(sample.size());
    std::vector<Move> moves;
    for (const Vertex vertex : std::span(order).first(count)) {
      const auto step = static_cast<NodeId>(test::draw(random, 1, nodes - 1));
      moves.push_back({vertex, (singly.placement().node_of(vertex) + step) % nodes});
      singly.move(vertex, moves.back().to);
    }
    Bitmap touched(sample.size());
    at_once.move_all(moves, touched);
    const Placement& placement = at_once.placement();
    ASSERT_EQ(placement.assignment(), singly.placement().assignment());
    EXPECT_EQ(placement.quality(), singly.placement().quality());
    EXPECT_EQ(placement.cost(), figures_of(sample, placement.assignment(), nodes).traffic());
    const auto after = rows_of(at_once);
    ASSERT_EQ(after, rows_of(singly));
    for (Vertex vertex = 0; vertex < sample.size(); ++vertex) {
      ASSERT_TRUE(touched.contains(vertex) || after[vertex] == before[vertex]) << vertex;
    }
  }
}

TEST_P(Layouts, ContractionKeepsTheCostAndTheLoads) {
  constexpr NodeId nodes = 4;
  for (const Vertex clusters : {1, 7, 300, 2500}) {
    const Sample sample = sample_of(5000);
    const Labels labels{scattered(sample.size(), clusters, random), clusters};
    const Hypergraph coarse = contract(graph_of(sample), labels);
    EXPECT_EQ(coarse.is_plain(), GetParam());
    const Assignment node_of = scattered(clusters, nodes, random);
    const auto figures = figures_of(sample, labels.expand(node_of), nodes);
    const Goal goal = goal_for(sample, nodes, 3);
    const Quality quality = evaluate(coarse, goal, node_of).quality;
    EXPECT_EQ(quality.cost, figures.traffic());
    EXPECT_EQ(quality.peak + goal.limits[0], figures.max_load);
  }
}

TEST_P(Layouts, CuttingASubgraphAddsItsCostToThatOfTheWhole) {
  constexpr NodeId parts = 4;  // The last is empty.
  for (int trial = 0; trial < 10; ++trial) {
    const Sample sample = sample_of(300);
    const Hypergraph graph = graph_of(sample);
    const Labels labels{scattered(sample.size(), parts - 1, random), parts};
    const Subgraphs subgraphs(graph, labels);
    Assignment node_of = labels.of;
    Weight cost = figures_of(sample, node_of, parts).traffic();
    for (NodeId part = 0; part < parts; ++part) {
      const Hypergraph subgraph = subgraphs.extract(part);
      ASSERT_EQ(subgraph.vertex_count(), std::ranges::count(labels.of, part));
      const Assignment sides = scattered(subgraph.vertex_count(), 2, random);
      for (Vertex at = 0; at < subgraph.vertex_count(); ++at) {
        const Vertex member = subgraphs.members(part)[at];
        EXPECT_EQ(subgraph.weight(at), sample.weights[member]);
        node_of[member] = part + parts * sides[at];
      }
      cost += net_cost(subgraph, sides, 2);
      EXPECT_EQ(figures_of(sample, node_of, 2 * parts).traffic(), cost);
    }
  }
}

TEST_P(Layouts, ComponentsAndPiecesAreThoseOfABreadthFirstSearch) {
  for (const EntityIndex entities : {100, 200, 500, 1000, 12'000}) {
    Sample sample = sample_of(entities, 4);
    const Hypergraph graph = graph_of(sample);
    std::erase_if(sample.families, [](const auto& family) { return family.weight == 0; });
    const Labels components = connected_components(graph);
    EXPECT_EQ(components.of, test::pieces_of(sample, Assignment(entities, 0)));
    EXPECT_EQ(components.count, std::ranges::max(components.of) + 1);
    const Assignment node_of = scattered(entities, 3, random);
    EXPECT_EQ(connected_pieces(graph, node_of, 3).of, test::pieces_of(sample, node_of));
  }
}

TEST_P(Layouts, JetLowersTheCostWithinTheGoal) {
  expect_lower_costs_within_limits([](Gains& gains, Random&) { improve_by_jet(gains, {}); });
}

TEST_P(Layouts, LocalSearchLowersTheCostWithinTheGoal) {
  expect_lower_costs_within_limits([](Gains& gains, Random& stream) {
    LocalSearch search(gains, {});
    search.round(search.round(gains.placement().boundary(), forbidden, stream), forbidden, stream);
  });
}

TEST(Levels, KeepTheCostOfAnAssignmentAndNeverJoinRegions) {
  std::mt19937_64 draws(11);
  const Sample sample = test::random_sample({.entities = 2000, .most_parents = 3}, draws);
  const Hypergraph graph = traffic_graph(sample);
  const Assignment regions = round_robin(sample.size(), 3);
  Random random(0);
  Levels levels(graph, regions, {{.weight = 50, .count = 100}}, random);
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
  const auto community_of = find_communities(
      GeneralLayout(traffic_graph(chain_of_cliques(6))).graph(), Tie::by_weight, random);
  for (Vertex vertex = 10; vertex < std::ssize(community_of); ++vertex) {
    EXPECT_NE(community_of[vertex], community_of[vertex - 10]);
  }
  EXPECT_LE(std::set(community_of.begin(), community_of.end()).size(), 12);
}

TEST(Metis, HalvesAChainOfCliquesAtItsMiddleEdge) {
  const Sample sample = chain_of_cliques(6);
  Random random(0);
  const auto sides = bisect_with_metis(traffic_graph(sample), {{31, 31}}, random);
  ASSERT_TRUE(sides);
  EXPECT_EQ(figures_of(sample, *sides, 2).splits, 1);
}

/// Returns a grid of 12 by 40 cells after flows have improved a cut of 14 edges. That starts left
/// of column 19 in the first row, and ends left of column 21.
Assignment straighten(const Sample& sample, const Goal& goal, const Rules& rules = {}) {
  const Hypergraph graph = GeneralLayout(traffic_graph(sample, rules)).graph();
  Assignment slanted(sample.size());
  for (Vertex cell = 0; cell < sample.size(); ++cell) {
    slanted[cell] = cell % 40 < 19 + cell / 40 / 4 ? 0 : 1;
  }
  Gains gains(graph, goal, slanted);
  Random random(0);
  improve_by_flows(gains, random);
  return gains.placement().assignment();
}

TEST(Flows, StraightenASlantedCutOfAGrid) {
  const Sample sample = test::grid(12, 40);
  const Goal goal = goal_for(sample, 2, 3);
  const auto figures = figures_of(sample, straighten(sample, goal), 2);
  EXPECT_EQ(figures.splits, 12);
  EXPECT_LE(figures.max_load, goal.limits[0]);
}

TEST(Flows, StraightenACutBesideAPinnedVertex) {
  const Sample sample = test::grid(12, 40);
  const Goal goal = goal_for(sample, 2, 10);
  // No straight cut leaves both of these where they are, so a pin that is ignored shows.
  for (const auto& [cell, node] : {std::pair(19, 1), std::pair(11 * 40 + 20, 0)}) {
    Rules rules;
    rules.domain_of.resize(sample.size(), anywhere);
    rules.domain_of[cell] = rules.domains.add({node});
    const Assignment node_of = straighten(sample, goal, rules);
    EXPECT_EQ(node_of[cell], node);
    EXPECT_EQ(figures_of(sample, node_of, 2).splits, 12);
    EXPECT_LE(figures_of(sample, node_of, 2).max_load, goal.limits[0]);
  }
}

TEST(Flows, MoveVerticesOnlyToLowerTheCostWithinTheGoal) {
  constexpr NodeId nodes = 4;
  std::mt19937_64 draws(12);
  Random random(0);
  int improved = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Sample sample = test::varied_sample(120, draws);
    const Hypergraph graph = GeneralLayout(traffic_graph(sample)).graph();
    const Goal goal = goal_for(sample, nodes, 20);
    const Candidate start =
        refine(graph, goal, round_robin(sample.size(), nodes), repair_only, random);
    Gains gains(graph, goal, start.node_of);
    const bool moved = !improve_by_flows(gains, random).to_list().empty();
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
