// Exact sums across MPI ranks, rounded once, that need no Distribution. The result has the same
// bits on any number of ranks. All calls are collective, take host memory, and throw ShapeError.
//
//   double energy = exact_sum(comm, my_energies);
//   exact_allreduce(comm, forces, forces);  // in place, like MPI_Allreduce with MPI_SUM
#pragma once

#include <span>

#include <mpi.h>

namespace kinplace {

/// Returns, on every rank, the sum of all ranks' values. Ranks may pass different counts.
[[nodiscard]] double exact_sum(MPI_Comm comm, std::span<const double> values);

/// Sets sums[i] on every rank to the sum of all ranks' values[i], like MPI_Allreduce with MPI_SUM.
/// The two spans may be the same array.
void exact_allreduce(MPI_Comm comm, std::span<const double> values, std::span<double> sums);

/// Sets sums[i] on `root` to the sum of all ranks' values[i]. Other ranks' `sums` are ignored.
void exact_reduce(MPI_Comm comm, std::span<const double> values, std::span<double> sums,
                  int root = 0);

}  // namespace kinplace
