#include <kinplace/runtime/exact_sum.hpp>

#include "mpi/handles.hpp"

namespace kinplace::c_api {

kinplace_status reduce_exactly(MPI_Comm comm, Index count, const double* values, Index sum_count,
                               double* sums, int root) {
  return guarded([&] {
    std::span<const double> own;
    std::span<double> out;
    collectively(comm, [&] {
      own = checked(values, count, "values");
      int rank = 0;
      MPI_Comm_rank(comm, &rank);
      if (root == KINPLACE_ALL_RANKS || root == rank) {
        require_count(sum_count, count, "sums");
        out = checked(sums, count, "sums");
      }
    });
    if (root == KINPLACE_ALL_RANKS) {
      exact_allreduce(comm, own, out);
    } else {
      exact_reduce(comm, own, out, root);
    }
  });
}

}  // namespace kinplace::c_api

using namespace kinplace;
using namespace kinplace::c_api;

kinplace_status kinplace_exact_sum(MPI_Comm comm, int64_t count, const double* values,
                                   double* sum) {
  return guarded([&] {
    std::span<const double> own;
    collectively(comm, [&] { own = checked(values, count, "values"); });
    give(sum, exact_sum(comm, own));
  });
}

kinplace_status kinplace_exact_reduce(MPI_Comm comm, int64_t count, const double* values,
                                      double* sums, int root) {
  return reduce_exactly(comm, count, values, count, sums, root);
}
