#pragma once

#include <vector>

#include "workload.hpp"

namespace benchmark {

struct Repartition {
  /// Of Zoltan_LB_Partition alone, which decides and moves nothing.
  double seconds = 0;
  /// The new rank of each of the share's entities.
  std::vector<int> ranks{};
};

/// Collective. Zoltan's hypergraph repartitioning, with a net for each family and its parent.
[[nodiscard]] Repartition repartition_with_zoltan(const Share& share, double imbalance);

}  // namespace benchmark
