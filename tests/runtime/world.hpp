#pragma once

#include <mpi.h>

#include "runtime/communicator.hpp"

namespace kinplace::test {

inline int world_rank() {
  return detail::rank_in(MPI_COMM_WORLD);
}

inline int world_size() {
  return detail::size_of(MPI_COMM_WORLD);
}

inline bool is_last_rank() {
  return world_rank() == world_size() - 1;
}

}  // namespace kinplace::test
