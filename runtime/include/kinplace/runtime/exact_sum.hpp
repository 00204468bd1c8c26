// Op::sum across ranks, with no Distribution: the same bits on any number of ranks. All calls are
// collective, take host memory, and throw ShapeError.
#pragma once

#include <span>

#include <mpi.h>

namespace kinplace {

/// The sum of all values of all ranks, on every rank. Ranks may have different counts.
[[nodiscard]] double exact_sum(MPI_Comm comm, std::span<const double> values);

/// MPI_Allreduce with MPI_SUM: sums[i] becomes the sum of all ranks' values[i]. The two may be the
/// same array.
void exact_allreduce(MPI_Comm comm, std::span<const double> values, std::span<double> sums);

/// MPI_Reduce with MPI_SUM. `sums` counts on `root` only.
void exact_reduce(MPI_Comm comm, std::span<const double> values, std::span<double> sums,
                  int root = 0);

}  // namespace kinplace
