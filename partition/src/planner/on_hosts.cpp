#include "planner/on_hosts.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <utility>

#include "planner/objective.hpp"
#include "planner/search/ruled.hpp"

namespace kinplace::detail {
namespace {

/// Places the vertices on hosts, and then those of each host on its nodes.
class TwoLevels {
 public:
  TwoLevels(const Families& families, const Goal& goal, const Search& search)
      : families_(families),
        goal_(goal),
        search_(search),
        hosts_{goal.hosts, std::ranges::max(goal.hosts) + 1},
        nodes_on_(hosts_.members()) {}

  /// Returns a plan in which hosts get `share` of their nodes' spare room. The rest is kept for
  /// partitioning within the hosts.
  [[nodiscard]] Assignment run(double share) const {
    const Labels parts{place_on_whole_hosts(share), hosts_.count};
    std::vector<Families> divided = families_.divide(parts);
    const auto vertices_on = parts.members();
    Assignment node_of(families_.vertex_count());
    const auto place_on = [&](std::int32_t host) {
      const Assignment within = place_within(host, std::move(divided[host]), vertices_on[host]);
      for (std::size_t at = 0; at < within.size(); ++at) {
        node_of[vertices_on[host][at]] = nodes_on_[host][within[at]];
      }
    };
    for_each_task(hosts_.count, place_on);
    return node_of;
  }

 private:
  [[nodiscard]] std::vector<Weight> sum_by_host(const std::vector<Weight>& by_node) const {
    std::vector<Weight> sums(by_node.empty() ? 0 : hosts_.count, 0);
    for (std::size_t node = 0; node < by_node.size(); ++node) {
      Weight& sum = sums[hosts_.of[node]];
      sum += std::min(by_node[node], weight_ceiling - sum);
    }
    return sums;
  }

  [[nodiscard]] std::vector<Weight> host_limits(const std::vector<Weight>& weights,
                                                const std::vector<Weight>& by_node,
                                                double share) const {
    std::vector<Weight> limits = sum_by_host(by_node);
    const double full = static_cast<double>(std::reduce(weights.begin(), weights.end())) /
                        std::accumulate(limits.begin(), limits.end(), 1e-9);
    for (std::int32_t host = 0; host < hosts_.count && full < 1; ++host) {
      const double kept = nodes_on_[host].size() > 1 ? (1 - share) * (1 - full) : 0;
      limits[host] -= part_of(limits[host], kept);
    }
    return limits;
  }

  [[nodiscard]] Assignment place_on_whole_hosts(double share) const {
    const VertexData& vertices = families_.vertices();
    Goal goal{.limits = host_limits(vertices.weights, goal_.limits, share),
              .occupied = std::min(hosts_.count, families_.vertex_count()),
              .memory = sum_by_host(goal_.memory),
              .most_moved = goal_.most_moved};
    for (std::size_t column = 0; column < vertices.columns.size(); ++column) {
      goal.column_limits.push_back(
          host_limits(vertices.columns[column], goal_.column_limits[column], share));
    }
    if (families_.rules() == nullptr) {
      return place_on_nodes(families_, std::move(goal), search_);
    }
    std::vector<Vertex> all(families_.vertex_count());
    std::iota(all.begin(), all.end(), 0);
    Families families = families_;
    families.set_rules(translate(*families_.rules(), all, hosts_.of));
    return place_on_nodes(families, std::move(goal), search_);
  }

  [[nodiscard]] Assignment place_within(std::int32_t host, Families part,
                                        std::span<const Vertex> vertices) const {
    Goal goal{.limits = {}, .column_limits = Columns(goal_.column_limits.size())};
    std::vector<NodeId> node_for(families_.rules() == nullptr ? 0 : goal_.node_count(), unlabelled);
    for (const NodeId node : nodes_on_[host]) {
      if (!node_for.empty()) {
        node_for[node] = goal.node_count();
      }
      if (!goal_.memory.empty()) {
        goal.memory.push_back(goal_.memory[node]);
      }
      goal.limits.push_back(goal_.limits[node]);
      for (std::size_t column = 0; column < goal_.column_limits.size(); ++column) {
        goal.column_limits[column].push_back(goal_.column_limits[column][node]);
      }
    }
    goal.occupied = std::min(goal.node_count(), part.vertex_count());
    if (families_.rules() != nullptr) {
      Rules rules = translate(*families_.rules(), vertices, node_for);
      rules.apart = {};
      part.set_rules(std::move(rules));
    }
    return place_on_nodes(part, std::move(goal),
                          {search_.objective, search_.preset, search_.random.branch(host)});
  }

  const Families& families_;
  const Goal& goal_;
  const Search& search_;
  Labels hosts_;
  RaggedArray<NodeId> nodes_on_;
};

/// Keeps the best of the assignments that it is offered.
class Judge {
 public:
  Judge(const Families& families, const Goal& goal, const Search& search)
      : random_(search.random),
        graph_(objective_graph(families, first_measure(search.objective))),
        goal_(with_move_price(graph_, goal)) {}

  /// Considers the assignment, repaired if need be. Returns whether it met the goal without repair.
  bool offer(Assignment node_of) {
    Candidate found = evaluate(graph_, goal_, std::move(node_of));
    const bool meets_goal = found.quality.meets_goal();
    consider(found);
    if (!meets_goal) {
      consider(refine(graph_, goal_, std::move(found.node_of), repair_only, random_));
    }
    return meets_goal;
  }

  [[nodiscard]] const Candidate& best() const { return best_; }
  [[nodiscard]] Weight between_hosts() const { return between_hosts_; }

 private:
  void consider(const Candidate& found) {
    const Assignment host_of = Labels{found.node_of, goal_.node_count()}.expand(goal_.hosts);
    const Weight between_hosts =
        net_cost(graph_, host_of, goal_.node_count()) + goal_.migration_cost(found.quality.moved);
    // Where rules put the limits out of reach, a slightly lower peak is not worth any cost.
    const Weight tolerance = graph_.rules() == nullptr ? 0 : goal_.largest_limit() / 25;
    const bool peaks_differ = std::abs(found.quality.peak - best_.quality.peak) > tolerance;
    const auto rank = [&](const Quality& quality, Weight host_cost) {
      const Weight excess = peaks_differ ? quality.peak : 1;
      return std::tuple(quality.broken, quality.overload > 0 ? excess : 0, quality.missing_nodes,
                        host_cost, quality.cost);
    };
    if (best_.node_of.empty() ||
        rank(found.quality, between_hosts) < rank(best_.quality, between_hosts_)) {
      best_ = found;
      between_hosts_ = between_hosts;
    }
  }

  Random random_;
  Hypergraph graph_;
  Goal goal_;
  Candidate best_;
  Weight between_hosts_ = 0;
};

}  // namespace

Assignment place_on_hosts(const Families& families, const Goal& goal, const Search& search) {
  constexpr double usual_share = 0.75;
  if (goal.hosts.empty() || std::ranges::max(goal.hosts) == 0) {
    return place_on_nodes(families, goal, search);
  }
  const bool has_previous_nodes =
      families.rules() != nullptr && !families.rules()->previous_loads.empty();
  const bool is_small = families.link_count() <= search.preset.largest_polished_forest;
  const TwoLevels levels(families, goal, search);
  Judge judge(families, goal, search);
  const bool fits = judge.offer(levels.run(has_previous_nodes ? 1 : usual_share));
  if (!has_previous_nodes && is_small && judge.between_hosts() > 0) {
    judge.offer(levels.run(1));
  }
  // Pieces that suit the hosts may not suit the nodes.
  const Quality& quality = judge.best().quality;
  const bool may_do_better = search.objective == Objective::siblings && !has_previous_nodes;
  if (!fits || (quality.cost > 0 && (is_small || may_do_better))) {
    judge.offer(place_on_nodes(families, goal, search));
  }
  return judge.best().node_of;
}

}  // namespace kinplace::detail
