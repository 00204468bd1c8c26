#include "score/lower_bound.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include <tbb/parallel_for.h>

#include "model/limits.hpp"
#include "model/threads.hpp"
#include "partition/interruption.hpp"
#include "score/tree_packing.hpp"

namespace kinplace::detail {
namespace {

Weight bound_of(const Census& census) {
  return std::transform_reduce(census.components.begin(), census.components.end(),
                               census.crowding_cost, std::plus{},
                               [](const Census::Component& component) { return component.cost; });
}

bool has_loose_component(const Census& census) {
  return std::ranges::any_of(census.components, &Census::Component::is_loose);
}

/// Returns the steps for a graph, where all the graphs of one weight have the size `total`. Like
/// the time of planning, they grow with the logarithm of the nodes. Tiny inputs get enough to
/// settle.
PackingSteps steps_for(const BoundProblem& problem, const NetGraph& graph, double total,
                       std::int64_t most_steps) {
  const double passes = 250 * std::clamp(std::log2(problem.limits.size()), 2.0, 6.0);
  const double usual = passes * (total + 1000);
  const double part = static_cast<double>(graph.size()) / total / problem.data.weight_count();
  const auto part_of_steps = [&](double steps) {
    return 1 + static_cast<std::int64_t>(part * std::min(steps, static_cast<double>(most_steps)));
  };
  return {.usual = part_of_steps(usual), .most = part_of_steps(3 * usual)};
}

/// Raises the costs of the loose components by packing trees. A component stays loose only if its
/// packing is cut short and the caller could allow more steps.
void pack_loose_components(const BoundProblem& problem, std::int64_t most_steps, Census& census) {
  const std::vector<NetGraph> graphs = net_graphs(problem, census);
  const double total = std::transform_reduce(
      graphs.begin(), graphs.end(), 0.0, std::plus{},
      [](const NetGraph& graph) { return static_cast<double>(graph.size()); });
  const WatchedFlag::Flag* const flag = WatchedFlag::current();
  tbb::parallel_for(std::size_t{0}, graphs.size(), [&](std::size_t at) {
    const WatchedFlag watched(flag);
    Census::Component& component = census.components[at];
    if (component.is_loose) {
      const auto [cost, is_cut_short] =
          pack_trees(graphs[at], steps_for(problem, graphs[at], total, most_steps));
      component.cost = std::max(component.cost, cost);
      component.is_loose = is_cut_short && most_steps != unlimited_steps;
    }
  });
}

}  // namespace

void score_lower_bound(const Hierarchy& hierarchy, const Machine& machine,
                       const PlanOptions& options, std::int64_t most_steps, Score& score) {
  const HierarchyData& data = hierarchy.data();
  const Weight cost =
      (options.objective == Objective::traffic ? score.traffic : score.splits).digits;
  Weight bound = 0;
  bool is_loose = false;
  for (int which = 0; which < data.weight_count() && bound < cost; ++which) {
    const std::vector<Weight>& weights = data.weights_of(which);
    const BoundProblem problem{data, options.objective, weights,
                               load_limits(std::reduce(weights.begin(), weights.end()),
                                           machine.data(), options.imbalance)};
    Census census = take_census(problem, options.threads);
    if (most_steps > 0 && bound_of(census) < cost && has_loose_component(census)) {
      on_threads(options.threads, [&] { pack_loose_components(problem, most_steps, census); });
    }
    bound = std::max(bound, bound_of(census));
    is_loose = is_loose || has_loose_component(census);
  }
  score.lower_bound = Decimal{bound, data.family_weight_places};
  score.bound_is_loose = is_loose && 4 * Wide{bound} < cost;
  score.optimal = bound == cost && score.disconnection.empty();
}

}  // namespace kinplace::detail
