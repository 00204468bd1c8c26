#include "balance.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

namespace kinplace::metis {
namespace {

long double sum_of(const std::vector<long double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0L);
}

/// `portions` are the parts' targets times `whole`.
std::vector<long double> limits_for(long double total, long double tolerance,
                                    const std::vector<long double>& portions, long double whole) {
  constexpr long double above_roundoff = 1 + 1e-18L;
  std::vector<long double> limits(portions.size());
  std::ranges::transform(portions, limits.begin(), [&](long double portion) {
    return std::floor(above_roundoff * tolerance * total * portion / whole);
  });
  if (sum_of(limits) < total) {
    const long double all = sum_of(portions);
    for (std::size_t part = 0; part < limits.size(); ++part) {
      limits[part] = std::max(limits[part], std::ceil(total * portions[part] / all));
    }
  }
  return limits;
}

}  // namespace

Limits::Limits(const Graph& graph, const Request& request) : speeds_(request.part_count, 1) {
  const bool is_uniform = request.has_equal_targets();
  for (std::size_t part = 0; part < speeds_.size() && !is_uniform; ++part) {
    speeds_[part] = request.targets[part * graph.weight_count];
  }
  for (int which = 0; which < graph.weight_count; ++which) {
    std::int64_t total = 0;
    for (std::int32_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
      total += graph.weight(vertex, which);
    }
    totals_.push_back(total);
    limits_.push_back(
        limits_for(total, request.tolerance(which), speeds_, is_uniform ? request.part_count : 1));
  }
  if (!is_uniform && graph.weight_count == 1) {
    // Shares in proportion to the limits stay within them when they are rounded up.
    std::ranges::transform(limits_.front(), speeds_.begin(),
                           [](long double limit) { return std::max(limit, 1.0L); });
  }
}

Machine Limits::machine() const {
  if (std::ranges::adjacent_find(speeds_, std::not_equal_to{}) == speeds_.end()) {
    return Machine::uniform(static_cast<NodeId>(speeds_.size()));
  }
  std::vector<Node> nodes(speeds_.size());
  for (std::size_t part = 0; part < nodes.size(); ++part) {
    nodes[part] = {.name = std::to_string(part), .speed = static_cast<double>(speeds_[part])};
  }
  return Machine(std::move(nodes));
}

double Limits::imbalance() const {
  constexpr long double rounded_away = 0.99L;
  const long double all_speeds = sum_of(speeds_);
  auto least = static_cast<long double>(INT32_MAX);
  for (std::size_t which = 0; which < totals_.size(); ++which) {
    for (std::size_t part = 0; part < speeds_.size() && totals_[which] > 0; ++part) {
      const long double share = std::ceil(totals_[which] * speeds_[part] / all_speeds);
      least =
          std::min(least, (std::max(limits_[which][part] - share, 0.0L) + rounded_away) / share);
    }
  }
  return static_cast<double>(least);
}

long double Limits::overload(const Graph& graph, const Parts& parts) const {
  long double worst = 1;
  for (int which = 0; which < graph.weight_count; ++which) {
    std::vector<std::int64_t> loads(speeds_.size(), 0);
    for (std::int32_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
      loads[parts[vertex]] += graph.weight(vertex, which);
    }
    for (std::size_t part = 0; part < loads.size(); ++part) {
      worst = std::max(worst, loads[part] / std::max(limits_[which][part], 1.0L));
    }
  }
  return worst;
}

}  // namespace kinplace::metis
