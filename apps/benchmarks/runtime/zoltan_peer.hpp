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

struct ZoltanTask {
  double imbalance = 0;
  /// The number of parts of a fresh partition. With 0, Zoltan repartitions among the ranks.
  int parts = 0;
  /// Whether the net of a family includes its parent.
  bool counts_parents = true;
};

/// Collective. Runs Zoltan's hypergraph partitioner, with a net for each family.
[[nodiscard]] Repartition run_zoltan(const Share& share, const ZoltanTask& task);

}  // namespace benchmark
