#include <algorithm>
#include <string>

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "partition/planner/samples.hpp"
#include "planner/objective.hpp"
#include "planner/search/solve.hpp"
#include "planner/weighing.hpp"

namespace kinplace::detail {
namespace {

/// An input that is large enough for the planner's loops to have several chunks.
struct LargeCase {
  const char* name;
  bool is_grid;
  NodeId nodes;
  Effort effort;
  int weights = 1;

  [[nodiscard]] test::Sample sample() const {
    std::mt19937_64 random(13);
    test::Sample made =
        is_grid
            ? test::grid(250, 320)
            : test::random_sample({.entities = 40'000, .most_parents = 2, .heaviest = 5}, random);
    for (int which = 1; which < weights; ++which) {
      std::ranges::generate(made.further_weights.emplace_back(made.size()),
                            [&] { return test::draw(random, 0, 9); });
    }
    return made;
  }
};

/// Solves on exactly that many threads. make_plan would use no more than there are cores.
Assignment solve_on_threads(const LargeCase& large, const Hierarchy& hierarchy, Weight limit,
                            int threads) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] {
    auto [entities, goal] = weigh(hierarchy.data(), Machine::uniform(large.nodes), {});
    goal.limits.resize(large.nodes, limit);  // Several weights bring their own.
    goal.occupied = large.nodes;
    Labels vertices;
    const Families families(hierarchy.data(), std::move(entities), vertices);
    Random random(0);
    const Candidate found =
        solve(objective_graph(families, Measure::traffic), goal, Preset::of(large.effort), random);
    EXPECT_TRUE(found.quality.meets_goal());
    return vertices.expand(found.node_of);
  });
}

class LargeInputs : public testing::TestWithParam<LargeCase> {};

TEST_P(LargeInputs, AreSolvedAlikeAtAnyThreadCount) {
  const test::Sample sample = GetParam().sample();
  const Hierarchy hierarchy = sample.build();
  const Weight limit = test::limit_of(sample.weights, GetParam().nodes, 3);
  const Assignment alone = solve_on_threads(GetParam(), hierarchy, limit, 1);
  EXPECT_LE(test::figures_of(sample, alone, GetParam().nodes).max_load, limit);
  for (const int threads : {2, 3, 8}) {
    EXPECT_EQ(solve_on_threads(GetParam(), hierarchy, limit, threads), alone) << threads;
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, LargeInputs,
                         testing::Values(LargeCase{"grid_on_few_nodes", true, 5, Effort::standard},
                                         LargeCase{"grid_on_many_nodes", true, 200, Effort::fast},
                                         LargeCase{"grid_with_three_weights", true, 24,
                                                   Effort::standard, 3},
                                         LargeCase{"dag_on_few_nodes", false, 3, Effort::standard},
                                         LargeCase{"dag_on_many_nodes", false, 70, Effort::fast}),
                         [](const auto& large) { return std::string(large.param.name); });

TEST(Threads, WholePlansAreAlikeAtAnyThreadCount) {
  for (const LargeCase& large :
       {LargeCase{"grid", true, 64, Effort::standard}, LargeCase{"dag", false, 8, Effort::fast}}) {
    const Hierarchy hierarchy = large.sample().build();
    const auto plan_on = [&](int threads) {
      const PlanOptions options{
          .effort = large.effort, .threads = threads, .min_load = 0.99, .connected = large.is_grid};
      return make_plan(hierarchy, Machine::uniform(large.nodes), options).node_of;
    };
    EXPECT_EQ(plan_on(8), plan_on(1)) << large.name;
  }
}

}  // namespace
}  // namespace kinplace::detail
