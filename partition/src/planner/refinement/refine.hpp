#pragma once

#include <optional>

#include "planner/core/random.hpp"
#include "planner/moves/jet.hpp"
#include "planner/moves/local_search.hpp"
#include "planner/moves/shedding.hpp"

namespace kinplace::detail {

/// The phases that follow the repair on a level, in their order.
struct Refinement {
  JetOptions jet{.patience = 0};
  /// The most rounds of local search within the limits.
  int search_rounds = 3;
  SearchOptions search{};
  /// Whether a round of local search first overloads nodes, and then sheds the excess.
  bool overloads = false;
  /// Whether minimum cuts between pairs of nodes come last.
  bool flows = false;
};

inline constexpr Refinement repair_only{.search_rounds = 0};
inline constexpr Refinement quick_refinement{};

/// Meets the goal where it can, then lowers the cost. An assignment that meets the goal never gets
/// worse. With a deferral, a part of the goal may be left to finer levels.
[[nodiscard]] Candidate refine(const Hypergraph& graph, const Goal& goal, Assignment node_of,
                               const Refinement& refinement, Random& random,
                               std::optional<Deferral> deferral = {});

}  // namespace kinplace::detail
