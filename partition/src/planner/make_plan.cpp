#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/plan.hpp>

#include "model/limits.hpp"
#include "planner/objective.hpp"
#include "planner/packing/packing.hpp"
#include "planner/search/exact.hpp"
#include "planner/search/multilevel.hpp"
#include "planner/search/solve.hpp"
#include "planner/trees/regrouping.hpp"

namespace kinplace {
namespace detail {
namespace {

/// The nodes that entities share.
struct SharedNodes {
  Weight heaviest_entity;
  Goal goal;
};

/// Each entity above the limit takes a node. The others then have a lower limit, so this repeats.
SharedNodes set_oversize_aside(const HierarchyData& data, NodeId nodes, double imbalance) {
  Weight total = std::reduce(data.weights.begin(), data.weights.end());
  Weight limit = load_limit(total, nodes, imbalance);
  if (std::ranges::max(data.weights) > limit) {
    for (const EntityIndex entity : heaviest_first(data.weights)) {
      if (data.weights[entity] <= limit) {
        break;
      }
      total -= data.weights[entity];
      limit = load_limit(total, --nodes, imbalance);
    }
  }
  return {limit, {std::vector<Weight>(nodes, std::min(limit, total)), nodes}};
}

class Planner {
 public:
  Planner(const HierarchyData& data, SharedNodes shared, const PlanOptions& options)
      : families_(data, shared.heaviest_entity),
        goal_(std::move(shared.goal)),
        objective_(options.objective),
        preset_(Preset::of(options.effort)),
        random_(options.seed) {}

  /// A node for every entity, with those that were set aside on the last nodes.
  std::vector<NodeId> run() {
    Candidate best = plan();
    if (best.quality.overload > 0) {
      best = plan_beyond_limits(std::move(best));
    }
    std::vector<NodeId> node_of = families_.entities().expand(best.node_of);
    NodeId own_node = goal_.node_count();
    for (NodeId& node : node_of) {
      node = node == unlabelled ? own_node++ : node;
    }
    return node_of;
  }

 private:
  Candidate plan() {
    const bool has_strays = std::ranges::any_of(
        std::views::iota(0, families_.count()),
        [&](FamilyIndex family) { return families_.parent(family) != unlabelled; });
    if (objective_ == Objective::traffic || !has_strays) {
      const Hypergraph graph = objective_graph(families_, Measure::traffic);
      Candidate found = solve(graph, goal_, preset_, random_);
      return deserves_polish(found) ? polish(graph, std::move(found.node_of)) : found;
    }
    Candidate found = keep_siblings_together();
    return deserves_polish(found) ? polish_siblings(std::move(found.node_of)) : found;
  }

  Candidate polish_siblings(Assignment node_of) {
    const Hypergraph graph = objective_graph(families_, Measure::splits_then_strays);
    Candidate polished =
        polish(graph, refine(graph, goal_, node_of, Refinement::moves, random_).node_of);
    if (!is_ranking_rounded(families_)) {
      return polished;
    }
    // Rounded weights may have traded a costly split for cheap ones, so the true ones decide.
    const Hypergraph siblings = objective_graph(families_, Measure::splits);
    Candidate best = evaluate(siblings, goal_, std::move(polished.node_of));
    Candidate before = evaluate(siblings, goal_, std::move(node_of));
    const auto rank = [](const Quality& q) {
      return std::tuple(q.overload, q.missing_nodes, q.cost);
    };
    return rank(before.quality) < rank(best.quality) ? before : best;
  }

  /// First the fewest splits. Then the pieces that this leaves are placed for the least traffic,
  /// each whole, which adds no split and so minimises strays.
  Candidate keep_siblings_together() {
    Labels pieces;
    std::optional<Labels> regrouped;
    Assignment start;
    {
      const Hypergraph siblings = objective_graph(families_, Measure::splits);
      const Assignment node_of = solve(siblings, goal_, preset_, random_).node_of;
      pieces = connected_pieces(siblings, node_of, goal_.node_count());
      start = pieces.condense(node_of);
      regrouped = regroup_split_families(families_, siblings, pieces, goal_.largest_limit());
    }
    if (regrouped) {
      Candidate best =
          solve(traffic_between(families_, *regrouped), goal_, preset_.lighter(), random_);
      if (best.quality.meets_goal()) {
        return {regrouped->expand(best.node_of), best.quality};
      }
    }
    const Hypergraph graph = traffic_between(families_, pieces);
    Candidate best = solve(graph, goal_, preset_.lighter(), random_);
    if (!best.quality.meets_goal()) {
      const Candidate known = evaluate(graph, goal_, std::move(start));
      best.keep_better(combine(graph, goal_, known, known, preset_.refinement, random_));
    }
    return {pieces.expand(best.node_of), best.quality};
  }

  /// On a large forest, polishing would take longer than all the rest, and gain next to nothing.
  [[nodiscard]] bool deserves_polish(const Candidate& found) const {
    const auto links = families_.link_count();
    return links <= preset_.largest_polished_forest ||
           links >= std::ssize(families_.entities().of) || !found.quality.meets_goal();
  }

  Candidate polish(const Hypergraph& graph, Assignment node_of) {
    Candidate best = evaluate(graph, goal_, even_out(graph, goal_, std::move(node_of)));
    if (graph.vertex_count() <= most_exact_vertices) {
      best = search_exactly(graph, goal_, std::move(best), preset_.exact_steps);
    }
    return best;
  }

  /// Where the limits are out of reach, the lowest peak that packing finds takes their place.
  Candidate plan_beyond_limits(Candidate missed) {
    const std::vector<Weight>& weights = families_.vertex_weights();
    const Weight excess =
        std::min(pack(weights, goal_).quality.peak,
                 evaluate(weights, goal_, pack_greedily(weights, goal_.limits)).peak);
    if (missed.quality.peak < excess) {
      return missed;
    }
    for (Weight& limit : goal_.limits) {
      limit += excess;
    }
    Candidate relaxed = plan();
    return relaxed.quality.peak + excess <= missed.quality.peak ? relaxed : missed;
  }

  Families families_;
  Goal goal_;
  Objective objective_;
  Preset preset_;
  Random random_;
};

}  // namespace
}  // namespace detail

Plan make_plan(const Hierarchy& hierarchy, const Machine& machine, const PlanOptions& options) {
  const detail::HierarchyData& data = hierarchy.data();
  const NodeId nodes = machine.node_count();
  if (options.threads < 0) {
    throw InputError(fmt::format("threads must be 0 or more, not {}", options.threads));
  }
  static_cast<void>(detail::load_limit(0, nodes, options.imbalance));  // refuses a bad imbalance
  Plan plan{.node_of = std::vector<NodeId>(data.entity_count(), 0)};
  if (nodes >= data.entity_count()) {
    std::iota(plan.node_of.begin(), plan.node_of.end(), 0);
  } else if (nodes > 1) {
    const int cores = tbb::info::default_concurrency();
    tbb::task_arena arena(options.threads == 0 ? cores : std::min(options.threads, cores));
    arena.execute([&] {
      plan.node_of =
          detail::Planner(data, detail::set_oversize_aside(data, nodes, options.imbalance), options)
              .run();
    });
  }
  return plan;
}

}  // namespace kinplace
