#include "planner/search/multilevel.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "planner/coarsening/communities.hpp"
#include "planner/coarsening/levels.hpp"
#include "planner/initial/division.hpp"
#include "planner/trees/tree_cutting.hpp"

namespace kinplace::detail {
namespace {

/// No way to coarsen suits every input, so runs take turns with these.
struct Style {
  std::optional<Tie> communities;
  bool favour_light;
};

constexpr std::array<Style, 6> styles{{{Tie::by_degree, true},
                                       {Tie::by_weight, false},
                                       {std::nullopt, true},
                                       {Tie::by_degree, false},
                                       {Tie::by_weight, true},
                                       {std::nullopt, false}}};

/// Aims at `count` clusters, of at most twice their mean weight.
ClusterLimits limits_for(const Hypergraph& graph, std::int64_t count, bool favour_light) {
  return {.weight = 2 * (graph.total_weight() / count) + 2,
          .count = static_cast<Vertex>(std::min<std::int64_t>(count, graph.vertex_count())),
          .favour_light = favour_light};
}

/// Tells whether a graph's limits leave so little room that few clusters could move within them.
bool is_tight(const Hypergraph& graph, const Goal& goal, const Phases& phases) {
  const auto share = static_cast<double>(graph.total_weight()) / goal.node_count();
  return graph.rules() == nullptr && graph.columns().empty() && goal.least.empty() &&
         static_cast<double>(goal.slack(graph.total_weight())) < phases.tight_room * share;
}

/// Returns the goal with room on each node for a few of the level's vertices. That room shrinks
/// from level to level, so each has only a little to repair.
Goal with_room_to_move(const Hypergraph& level, const Goal& goal) {
  constexpr double vertices = 4;
  constexpr double most_of_share = 0.03;
  const double room = static_cast<double>(level.total_weight()) *
                      std::min(vertices / level.vertex_count(), most_of_share / goal.node_count());
  return goal.loosened(
      std::max<Weight>(static_cast<Weight>(room) - goal.slack(level.total_weight()), 0));
}

/// An assignment on its way from the coarsest level to the finest.
class Ascent {
 public:
  Ascent(const Hypergraph& input, const Goal& goal, const Phases& phases, Division division,
         Assignment start, std::optional<Deferral> deferral = {})
      : input_(&input),
        phases_(&phases),
        is_tight_(is_tight(input, goal, phases)),
        deferral_(deferral),
        division_(std::move(division)),
        found_{std::move(start), {}} {}

  [[nodiscard]] Candidate& found() { return found_; }

  /// Bisects the parts for as long as the level is fine enough, and then repairs and refines.
  void work_on(const Hypergraph& level, Random& random) {
    const bool is_input = &level == input_;
    const std::int64_t per_part = 2 * std::int64_t{phases_->vertices_per_part};
    while (!division_.is_complete() &&
           (is_input || division_.part_count() == 1 ||
            level.vertex_count() >= per_part * division_.part_count())) {
      BisectionEffort effort = division_.part_count() <= phases_->most_parts_for_full_effort
                                   ? phases_->bisection
                                   : BisectionEffort{.growths = 2};
      effort.asks_metis = division_.part_count() <= phases_->most_parts_for_metis;
      found_.node_of = division_.bisect_parts(level, std::move(found_.node_of), effort, random);
    }
    Refinement refinement = phases_->refinement;
    refinement.overloads = refinement.overloads || is_tight_;
    const Goal goal = division_.goal_for(level);
    found_ =
        refine(level, is_tight_ && !is_input ? with_room_to_move(level, goal) : goal,
               std::move(found_.node_of), refinement, random, is_input ? std::nullopt : deferral_);
  }

  /// Works on each level that is finer than the coarsest.
  void uncoarsen(Levels& levels, Random& random) {
    while (!levels.at_finest()) {
      found_.node_of = levels.uncoarsen(found_.node_of);
      work_on(levels.coarsest(), random);
    }
  }

 private:
  const Hypergraph* input_;
  const Phases* phases_;
  bool is_tight_;
  std::optional<Deferral> deferral_;
  Division division_;
  Candidate found_;
};

/// Coarsens and partitions `level` several times, and returns the best attempt. The coarse levels
/// are cheap and decide much of the final cost.
Ascent best_start(const Hypergraph& input, const Hypergraph& level, const Goal& goal,
                  const Phases& phases, int run, const Random& random) {
  constexpr std::array headrooms{0.03, 0.12, 0.0, 0.25};
  const Vertex count =
      phases.vertices_per_part > 0 ? 2 * phases.vertices_per_part : level.vertex_count();
  std::vector<std::optional<Ascent>> attempts(phases.start_attempts);
  for_each_task(phases.start_attempts, [&](int attempt) {
    Random own = random.branch(attempt);
    Levels levels(level, {}, {limits_for(level, count, true), phases.shrinkage}, own);
    Ascent& ascent = attempts[attempt].emplace(
        input, goal, phases, Division(goal, headrooms[(run + attempt) % headrooms.size()]),
        Assignment(levels.coarsest().vertex_count(), 0));
    ascent.work_on(levels.coarsest(), own);
    ascent.uncoarsen(levels, own);
  });
  // Where few nets close cycles, cutting a spanning forest is often the best start.
  if (phases.vertices_per_part == 0 && !level.is_plain() && level.columns().empty() &&
      level.pin_count() - level.net_count() < std::int64_t{3} * level.vertex_count() / 2) {
    Random own = random.branch(phases.start_attempts);
    Assignment cut = cut_forest(level, Forest(level), goal).node_of;
    attempts.emplace_back()
        .emplace(input, goal, phases, Division(goal), std::move(cut))
        .work_on(level, own);
  }
  const auto quality = [](std::optional<Ascent>& ascent) { return ascent->found().quality; };
  return std::move(**std::ranges::min_element(attempts, {}, quality));
}

}  // namespace

Candidate partition_multilevel(const Hypergraph& graph, const Goal& goal, const Phases& phases,
                               int run, Random& random) {
  const Style& style = styles[run % styles.size()];
  const std::int64_t count = std::min<std::int64_t>(
      std::int64_t{phases.start_vertices_per_node} * goal.nodes_needed(graph.total_weight()),
      std::max(graph.vertex_count() / phases.start_shrinkage, 2 * phases.vertices_per_part));
  std::vector<std::int32_t> regions;
  if (phases.finds_communities && style.communities && graph.vertex_count() > count) {
    regions = find_communities(graph, *style.communities, random);
  }
  Levels levels(graph, std::move(regions),
                {limits_for(graph, count, style.favour_light), phases.shrinkage}, random);
  Ascent ascent = best_start(graph, levels.coarsest(), goal, phases, run, random.fork());
  ascent.uncoarsen(levels, random);
  return std::move(ascent.found());
}

Candidate run_v_cycle(const Hypergraph& graph, const Goal& goal, const Assignment& start,
                      VCycle cycle, const Phases& phases, Random& random) {
  const bool peels = cycle.deferral.has_value();
  const std::int64_t count =
      std::int64_t{cycle.vertices_per_node} * goal.nodes_needed(graph.total_weight());
  const ClusterLimits limits = limits_for(graph, count, peels || random.below(2) == 0);
  Levels levels(graph, std::move(cycle.regions),
                {limits, peels ? phases.shrinkage : phases.v_cycle_shrinkage, peels}, random);
  Ascent ascent(graph, goal, phases, Division(goal), levels.condense(start), cycle.deferral);
  ascent.work_on(levels.coarsest(), random);
  ascent.uncoarsen(levels, random);
  if (is_tight(graph, goal, phases)) {
    ascent.found().keep_better(evaluate(graph, goal, start));  // the repairs may have lost more
  }
  return std::move(ascent.found());
}

std::vector<std::int32_t> overlay(std::span<const std::int32_t> first,
                                  std::span<const std::int32_t> second) {
  std::unordered_map<std::int64_t, std::int32_t> region_of_pair;
  std::vector<std::int32_t> regions(first.size());
  for (std::size_t at = 0; at < first.size(); ++at) {
    const std::int64_t pair = (std::int64_t{first[at]} << 32) + second[at];
    const bool repeats = at > 0 && first[at] == first[at - 1] && second[at] == second[at - 1];
    regions[at] = repeats ? regions[at - 1]
                          : region_of_pair.try_emplace(pair, region_of_pair.size()).first->second;
  }
  return regions;
}

}  // namespace kinplace::detail
