#pragma once

#include <cstdint>

#include <kinplace/partition/plan.hpp>

#include "planner/refinement/refine.hpp"

namespace kinplace::detail {

/// How hard the search tries. All of it counts steps, never seconds, so plans repeat.
struct Preset {
  int starts = 2;            ///< Independent multilevel runs.
  int generations = 0;       ///< Rounds in which the runs are combined.
  int initial_attempts = 1;  ///< Recursive bisections of the coarsest level, per run.
  int bisection_tries = 2;
  Refinement refinement = Refinement::overloading;
  /// Forests with more pins than this are left to the tree method alone.
  std::int64_t largest_searched_forest = 20'000;
  /// Hierarchies with more links than this are hurried if they are forests, or nearly.
  std::int64_t largest_polished_forest = 200'000;
  /// Whether to search only the core that has cycles or rules, and that lightly, with no last pass
  /// over single entities. On a large forest, more would take longer than all the rest, and gain
  /// next to nothing.
  bool is_hurried = false;
  bool finds_communities = true;
  std::int64_t exact_steps = 300'000;
  /// For the hard constraints alone, before the planner gives up.
  std::int64_t constraint_steps = 30'000'000;

  [[nodiscard]] static Preset of(Effort effort) {
    switch (effort) {
      case Effort::fast:
        return {.starts = 1,
                .generations = 0,
                .initial_attempts = 1,
                .bisection_tries = 1,
                .refinement = Refinement::moves,
                .largest_searched_forest = 0,
                .exact_steps = 10'000,
                .constraint_steps = 5'000'000};
      case Effort::best:
        return {.starts = 8,
                .generations = 4,
                .largest_searched_forest = 500'000,
                .largest_polished_forest = 20'000'000,
                .exact_steps = 20'000'000,
                .constraint_steps = 300'000'000};
      case Effort::standard:
        break;
    }
    return {};
  }

  /// For what comes second in the objective.
  [[nodiscard]] Preset lighter() const {
    Preset preset = *this;
    preset.starts = (starts + 3) / 4;
    preset.generations = generations / 4;
    preset.bisection_tries = 1;
    return preset;
  }

  /// For what peeling leaves.
  [[nodiscard]] Preset for_core() const {
    Preset preset = is_hurried ? lighter() : *this;
    preset.finds_communities = !is_hurried;
    return preset;
  }
};

}  // namespace kinplace::detail
