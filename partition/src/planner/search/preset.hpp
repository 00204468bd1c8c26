// How hard each effort searches. All of it counts steps and never seconds, so plans repeat.
#pragma once

#include <cstdint>
#include <limits>

#include <kinplace/partition/plan.hpp>

#include "planner/initial/bisection.hpp"
#include "planner/refinement/refine.hpp"

namespace kinplace::detail {

/// More parts than any machine has nodes.
inline constexpr NodeId every_part = std::numeric_limits<NodeId>::max();

/// The phases of a multilevel search, in their order.
struct Phases {
  /// The number of independent multilevel runs.
  int runs = 1;
  /// Whether clusters stay within communities.
  bool finds_communities = true;
  /// The most by which a level is smaller than the one before it.
  double shrinkage = 2.5;
  /// The same limit for a V-cycle from a start that meets the goal.
  double v_cycle_shrinkage = 4;
  /// The start is made on a level with at most about this many vertices for each node.
  int start_vertices_per_node = 30;
  /// The start's level is coarser still if shrinking the input by this factor makes it so.
  int start_shrinkage = 1;
  /// The start is the best of this many attempts.
  int start_attempts = 2;
  /// A part is bisected once each half would get this many vertices. With 0, all bisections are
  /// made on the level of the start.
  int vertices_per_part = 0;
  BisectionEffort bisection{.runs = 2};
  /// Later bisections decide less, so beyond this many parts each gets one run with two growths.
  NodeId most_parts_for_full_effort = 4;
  /// METIS joins the bisections while there are at most this many parts. Its calls take turns.
  NodeId most_parts_for_metis = 32;
  Refinement refinement{.jet = {.temperature = 0.1, .patience = 2}, .overloads = true};
  /// Where the limits leave less than this fraction of a share as room, coarse levels get more,
  /// and searches overload nodes.
  double tight_room = 0;
  /// The number of rounds in which the best results are combined, or for one run, of V-cycles.
  int generations = 1;
  /// Whether those rounds refine by flows too.
  bool combines_with_flows = false;
};

struct Preset {
  Phases for_hypergraphs{};
  Phases for_graphs{.finds_communities = false,
                    .shrinkage = 5,
                    .v_cycle_shrinkage = 5,
                    .start_vertices_per_node = 400,
                    .start_shrinkage = 32,
                    .start_attempts = 4,
                    .vertices_per_part = 60,
                    .bisection = {},
                    .most_parts_for_full_effort = every_part,
                    .most_parts_for_metis = 8,
                    .refinement = {.jet = {.patience = 5, .rounds = 2}, .search_rounds = 2},
                    .tight_room = 0.015};
  /// Forests with more pins than this are left to the tree method alone.
  std::int64_t largest_searched_forest = 20'000;
  /// Hierarchies with more links than this are hurried if they are forests, or nearly.
  std::int64_t largest_polished_forest = 200'000;
  /// Whether to search only the core that has cycles or rules, and only lightly, with no last pass
  /// over single entities. On a large forest, a full search would dominate the time and gain
  /// little.
  bool is_hurried = false;
  /// Hierarchies with at most this many links get more runs, which take only milliseconds there.
  std::int64_t largest_small_input = 1000;
  /// How often nodes are made connected, from different starts, before the best is kept.
  int connecting_attempts = 6;
  /// The steps of branch and bound on a tiny input.
  std::int64_t exact_steps = 300'000;
  /// The steps of the search for the hard constraints alone, before the planner gives up.
  std::int64_t constraint_steps = 30'000'000;

  [[nodiscard]] static Preset of(Effort effort);

  /// Returns the phases that suit the hypergraph's layout and its number of weights.
  [[nodiscard]] Phases phases_for(const Hypergraph& graph) const;
  /// Returns a cheaper preset, for the secondary part of the objective.
  [[nodiscard]] Preset lighter() const;
  /// Returns a preset with several runs and generations.
  [[nodiscard]] Preset for_small_input() const;
  /// Returns a preset for the core that remains after peeling.
  [[nodiscard]] Preset for_core() const;
};

}  // namespace kinplace::detail
