#include "planner/near_old_plan.hpp"

#include <algorithm>
#include <numeric>

#include "planner/core/rule_tracker.hpp"
#include "planner/on_hosts.hpp"

namespace kinplace::detail {
namespace {

bool meets_goal(const Families& families, const Goal& goal, const Assignment& node_of) {
  return Loads(families.vertices(), goal, node_of).quality().meets_goal() &&
         tally(*families.rules(), goal, node_of).broken() == 0;
}

/// Returns the previous node of each vertex, or nothing unless every vertex has exactly one.
Assignment previous_nodes_of(const Families& families) {
  Assignment previous_nodes;
  for (Vertex vertex = 0; vertex < families.vertex_count(); ++vertex) {
    if (families.rules()->previous_loads[vertex].size() != 1) {
      return {};
    }
    previous_nodes.push_back(families.rules()->previous_node(vertex));
  }
  return previous_nodes;
}

/// Returns the share of the total weight that falls to nodes that are no vertex's previous node.
Weight share_of_new_nodes(const Families& families, const Goal& goal) {
  std::vector<Weight> limits = goal.limits;
  const double all = std::accumulate(limits.begin(), limits.end(), 1e-9);
  for (const PreviousLoad& previous_load : families.rules()->previous_loads.items()) {
    limits[previous_load.previous_node] = 0;
  }
  return part_of(families.vertices().movable_weight(),
                 std::accumulate(limits.begin(), limits.end(), 0.0) / all);
}

Assignment move_little(const Families& families, const Goal& goal, const Search& search) {
  Assignment node_of = place_on_hosts(families, goal, search);
  // Heavy vertices and whole families can take many moves to make way for each other.
  Goal capped = goal;
  capped.most_moved = std::min(part_of(share_of_new_nodes(families, goal), 1.49), goal.most_moved);
  if (capped.most_moved == 0 || capped.most_moved == goal.most_moved ||
      tally(*families.rules(), goal, node_of).moved() <= capped.most_moved) {
    return node_of;
  }
  const Assignment thrifty = place_on_hosts(families, capped, search);
  return meets_goal(families, capped, thrifty) ? thrifty : node_of;
}

}  // namespace

Assignment place_near_old_plan(const Families& families, const Goal& goal, const Search& search) {
  Assignment previous_nodes = previous_nodes_of(families);
  if (previous_nodes.empty() || tally(*families.rules(), goal, previous_nodes).broken() > 0) {
    return move_little(families, goal, search);
  }
  const Quality before = Loads(families.vertices(), goal, previous_nodes).quality();
  // The cap measures the first weight, so with several a vertex that has none of it may still move.
  const bool moves_are_free =
      std::ranges::any_of(families.rules()->previous_loads.items(),
                          [](const PreviousLoad& load) { return load.weight == 0; });
  if (before.meets_goal() || (goal.most_moved == 0 && !moves_are_free)) {
    return previous_nodes;
  }
  Assignment node_of = move_little(families, goal, search);
  const Quality after = Loads(families.vertices(), goal, node_of).quality();
  const bool is_worth_it = after.overload == 0 || after.missing_nodes < before.missing_nodes ||
                           after.peak < before.peak - goal.largest_limit() / 200 ||
                           (after.peak <= before.peak && after.overload < before.overload / 2);
  return is_worth_it ? node_of : previous_nodes;
}

}  // namespace kinplace::detail
