#pragma once

#include "distribution/pattern.hpp"
#include "distribution/share.hpp"
#include "mpi/communicator.hpp"

namespace kinplace::detail {

struct DistributionData {
  /// Collective.
  DistributionData(MPI_Comm users_comm, const Hierarchy* hierarchy, const Plan* plan);

  Communicator comm;
  Share share;
  Pattern pattern;
  Device cpu;

  /// This rank's entities that are no one's child, as positions in `share.entities`.
  std::vector<std::int32_t> root_rows;
  /// Whether one of this rank's entities has several parents.
  bool has_shared_children = false;

  // On all ranks together.
  Index entity_count = 0;
  Index parent_count = 0;
  Index link_count = 0;
};

}  // namespace kinplace::detail
