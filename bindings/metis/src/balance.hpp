// States METIS's balance in the planner's terms. METIS lets a part weigh tolerance * target *
// total, whereas the planner rounds a node's share up before it adds the imbalance.
#pragma once

#include <vector>

#include <kinplace/partition/machine.hpp>

#include "graph.hpp"
#include "request.hpp"

namespace kinplace::metis {

class Limits {
 public:
  /// Where whole loads cannot keep the tolerance, a limit is the part's share rounded up.
  Limits(const Graph& graph, const Request& request);

  [[nodiscard]] Machine machine() const;
  /// Returns the greatest imbalance that keeps each node of machine() within its limits.
  [[nodiscard]] double imbalance() const;
  /// Returns the greatest ratio of a part's load to its limit, or 1 if all limits are kept.
  [[nodiscard]] long double overload(const Graph& graph, const Parts& parts) const;

 private:
  std::vector<long double> totals_;
  /// The limit of each part, for each weight.
  std::vector<std::vector<long double>> limits_;
  std::vector<long double> speeds_;
};

}  // namespace kinplace::metis
