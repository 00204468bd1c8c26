#include "planner/near_homes.hpp"

#include <algorithm>
#include <numeric>

#include "planner/core/ledger.hpp"
#include "planner/on_hosts.hpp"

namespace kinplace::detail {
namespace {

bool meets_goal(const Families& families, const Goal& goal, const Assignment& node_of) {
  return evaluate(families.vertex_weights(), goal, node_of).meets_goal() &&
         tally(*families.rules(), goal, node_of).broken() == 0;
}

/// Empty unless every vertex has exactly one.
Assignment homes_of(const Families& families) {
  Assignment homes;
  for (Vertex vertex = 0; vertex < families.vertex_count(); ++vertex) {
    if (families.rules()->stakes[vertex].size() != 1) {
      return {};
    }
    homes.push_back(families.rules()->home(vertex));
  }
  return homes;
}

/// The part of the total weight that falls to the nodes that are no vertex's home.
Weight share_of_new_nodes(const Families& families, const Goal& goal) {
  std::vector<Weight> limits = goal.limits;
  const double all = std::accumulate(limits.begin(), limits.end(), 1e-9);
  for (const Stake& stake : families.rules()->stakes.items()) {
    limits[stake.home] = 0;
  }
  const std::vector<Weight>& weights = families.vertex_weights();
  return part_of(std::reduce(weights.begin(), weights.end()),
                 std::accumulate(limits.begin(), limits.end(), 0.0) / all);
}

}  // namespace

Assignment place_near_homes(const Families& families, const Goal& goal, const Search& search) {
  Assignment node_of = homes_of(families);
  if (!node_of.empty() && meets_goal(families, goal, node_of)) {
    return node_of;
  }
  node_of = place_on_hosts(families, goal, search);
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

}  // namespace kinplace::detail
