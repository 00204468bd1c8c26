// Entry points for the Fortran module beyond the C API, since only C can convert a communicator.
#include "mpi/handles.hpp"

using namespace kinplace::c_api;

namespace {

/// Converts a communicator. MPI_Comm_f2c aborts if MPI is not running, so that gives null instead.
MPI_Comm from_fortran(MPI_Fint comm) {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun > has_ended ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

}  // namespace

extern "C" {

kinplace_status kinplace_fortran_require_length(int64_t length, int64_t expected,
                                                const char* name) {
  return guarded([&] { require_count(length, expected, name); });
}

kinplace_status kinplace_fortran_refuse_result() {
  return guarded([] {
    throw kinplace::ShapeError("the result must be a real, or for integers a 64-bit integer");
  });
}

kinplace_status kinplace_fortran_distribution_create(MPI_Fint comm,
                                                     const kinplace_entities* entities,
                                                     kinplace_distribution** distribution) {
  return kinplace_distribution_create(from_fortran(comm), entities, distribution);
}

kinplace_status kinplace_fortran_distribute(MPI_Fint comm, const kinplace_hierarchy* hierarchy,
                                            int32_t count, const int32_t* plan,
                                            kinplace_distribution** distribution) {
  return kinplace_distribute(from_fortran(comm), hierarchy, count, plan, distribution);
}

kinplace_status kinplace_fortran_reader_create(MPI_Fint comm, const char* path,
                                               kinplace_reader** reader,
                                               kinplace_distribution** distribution) {
  return kinplace_reader_create(from_fortran(comm), path, reader, distribution);
}

kinplace_status kinplace_fortran_exact_sum(MPI_Fint comm, int64_t count, const double* values,
                                           double* sum) {
  return kinplace_exact_sum(from_fortran(comm), count, values, sum);
}

kinplace_status kinplace_fortran_exact_sum_field(MPI_Fint comm, kinplace_field values, void* sum) {
  return kinplace_exact_sum_field(from_fortran(comm), values, sum);
}

kinplace_status kinplace_fortran_exact_reduce_field(MPI_Fint comm, kinplace_field values,
                                                    kinplace_field out, int root) {
  return kinplace_exact_reduce_field(from_fortran(comm), values, out, root);
}

kinplace_status kinplace_fortran_exact_reduce(MPI_Fint comm, int64_t count, const double* values,
                                              int64_t sum_count, double* sums, int root) {
  return reduce_exactly(from_fortran(comm), count, values, sum_count, sums, root);
}
}
