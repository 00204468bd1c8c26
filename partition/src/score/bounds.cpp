#include "score/bounds.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/score.hpp>

namespace kinplace::detail {
namespace {

std::string in_user_units(const Hierarchy& hierarchy, Weight weight) {
  return Decimal{weight, hierarchy.data().weight_places}.to_string();
}

std::string oversize_cause(const Hierarchy& hierarchy, Weight limit) {
  const auto& weights = hierarchy.data().weights;
  const auto count = std::ranges::count_if(weights, [&](Weight w) { return w > limit; });
  if (count == 0) {
    return {};
  }
  const auto heaviest = std::ranges::max_element(weights);
  return fmt::format("'{}' weighs {}, more than the limit of {} for a whole node{}",
                     hierarchy.name(static_cast<EntityIndex>(heaviest - weights.begin())),
                     in_user_units(hierarchy, *heaviest), in_user_units(hierarchy, limit),
                     count > 1 ? fmt::format(" (one of {} such entities)", count) : "");
}

/// The entities' weights, heaviest first, and their prefix sums.
struct SortedWeights {
  std::vector<Weight> weights;
  std::vector<Weight> prefix;

  explicit SortedWeights(std::vector<Weight> all)
      : weights(std::move(all)), prefix(weights.size() + 1, 0) {
    std::ranges::sort(weights, std::greater{});
    std::partial_sum(weights.begin(), weights.end(), prefix.begin() + 1);
  }
};

/// Proves the limit infeasible by Martello and Toth's bin-packing bound, or returns "". Entities
/// that leave no room for another need a node each; the rest need nodes by count and by weight.
std::string bin_packing_cause(const Hierarchy& hierarchy, const SortedWeights& sorted, NodeId nodes,
                              Weight limit) {
  const auto& [weights, prefix] = sorted;
  for (std::int64_t count = nodes + 1; count <= std::ssize(weights) && weights[count - 1] > 0;
       ++count) {
    const Weight lightest = weights[count - 1];
    const auto fills_a_node = [&](Weight weight) { return weight > limit - lightest; };
    const std::int64_t alone =
        std::partition_point(weights.begin(), weights.begin() + count, fills_a_node) -
        weights.begin();
    const Weight each = limit / lightest;
    const std::int64_t needed =
        alone + std::max((count - alone + each - 1) / each,
                         (prefix[count] - prefix[alone] + limit - 1) / limit);
    if (needed > nodes) {
      return fmt::format(
          "the {} heaviest entities, of weight {} or more, need more than {} nodes within the "
          "limit "
          "of {}: {} of them leave no room for another",
          count, in_user_units(hierarchy, lightest), nodes, in_user_units(hierarchy, limit), alone);
    }
  }
  return {};
}

/// Proves the limit infeasible by the pigeonhole principle, or returns "". Among the j * nodes + 1
/// heaviest entities, some node gets j + 1, which at best are the lightest of them.
std::string pigeonhole_cause(const Hierarchy& hierarchy, const SortedWeights& sorted, NodeId nodes,
                             Weight limit) {
  const auto& [weights, prefix] = sorted;
  for (std::int64_t each = 1; each * nodes < std::ssize(weights); ++each) {
    const std::int64_t count = each * nodes + 1;
    if (prefix[count] - prefix[count - each - 1] > limit) {
      return fmt::format(
          "the {} heaviest entities, of weight {} or more, need more than {} nodes: at most {} of "
          "them fit{} within the limit of {}",
          count, in_user_units(hierarchy, weights[count - 1]), nodes, each, each == 1 ? "s" : "",
          in_user_units(hierarchy, limit));
    }
  }
  return {};
}

}  // namespace

std::string infeasibility_cause(const Hierarchy& hierarchy, NodeId nodes, Weight limit) {
  if (std::string cause = oversize_cause(hierarchy, limit); !cause.empty()) {
    return cause;
  }
  const SortedWeights sorted(hierarchy.data().weights);
  const std::string cause = pigeonhole_cause(hierarchy, sorted, nodes, limit);
  return cause.empty() ? bin_packing_cause(hierarchy, sorted, nodes, limit) : cause;
}

}  // namespace kinplace::detail
