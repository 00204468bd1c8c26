// Finds a balanced cut by incremental maximum flows (Hamann and Strasser's FlowCutter). While the
// minimum cut is too uneven, its light side gets more points tied to its terminal, and the flow is
// augmented. It gives up after 32 rounds, or when the flow reaches the weight of the known cut.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "planner/flows/flow_network.hpp"

namespace kinplace::detail {

inline constexpr Point first_movable = 2;

/// A network whose first points have weights: the terminals, and then the movable points. These
/// are ordered from deep in the source's side, across the known cut, to deep in the sink's.
struct CutProblem {
  Point points = 0;
  /// Every movable point has a pipe from the source and one to the sink, without capacity.
  std::vector<FlowNetwork::Pipe> pipes;
  std::vector<Weight> weights;
  Point first_of_sink_side = 0;
  Weight known_cut = 0;
  std::array<Weight, 2> limits{};  ///< The weight limit of each terminal's side.
};

/// Returns the terminal of each weighted point in a cut that is within the limits and cheaper than
/// the known one, if it finds such a cut. Adds the steps that it takes to `work`.
[[nodiscard]] std::optional<std::vector<Point>> find_balanced_cut(const CutProblem& problem,
                                                                  std::int64_t& work);

}  // namespace kinplace::detail
