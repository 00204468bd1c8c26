#pragma once

#include <vector>

#include "workload.hpp"

namespace benchmark {

struct Repartition {
  /// The time of Zoltan_LB_Partition alone, which computes the partition but moves no data.
  double seconds = 0;
  /// The new rank of each of the share's entities.
  std::vector<int> ranks{};
};

/// Collective. Runs Zoltan's hypergraph repartitioning, with a net for each family and its parent.
[[nodiscard]] Repartition repartition_with_zoltan(const Share& share, double imbalance);

}  // namespace benchmark
