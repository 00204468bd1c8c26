#include <kinplace/kernels/errors.hpp>
#include <kinplace/runtime/exact_sum.hpp>

#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

namespace {

/// Returns a contiguous field's numbers as one column.
NumberField as_array(const kinplace_field& field, const char* name) {
  const NumberType type = number_input(field, name).type;
  return {AnyField(Values(field, name).bytes.data(), field.rows * field.cols, field.element_size),
          type};
}

/// Returns a field for an array of doubles that a C program passes with its count.
kinplace_field array_field(const double* first, Index count, const char* name) {
  return kinplace_doubles(checked(first, count, name).data(), count, 1);
}

/// Both of these take functions that return fields, and that may throw on some ranks only.
template <class GetValues>
kinplace_status sum_all(MPI_Comm comm, const GetValues& get_values, void* sum) {
  return guarded([&] {
    NumberField own = MatrixView<double>();
    collectively(comm, [&] { own = as_array(get_values(), "values"); });
    own.visit(
        [&](auto view) { give_number(sum, exact_sum(comm, std::span(view.data(), view.rows()))); });
  });
}

template <class GetValues, class GetSums>
kinplace_status sum_elements(MPI_Comm comm, const GetValues& get_values, const GetSums& get_sums,
                             int root) {
  return guarded([&] {
    NumberField own = MatrixView<double>();
    NumberField out = own;
    collectively(comm, [&] {
      own = as_array(get_values(), "values");
      if (root == KINPLACE_ALL_RANKS || root == this_rank(comm)) {
        out = as_array(get_sums(), "sums");
        require_count(out.rows, own.rows, "sums");
        if (out.type != own.type) {
          throw ShapeError("the sums must hold the same type of number as the values");
        }
      }
    });
    own.visit([&]<class T>(MatrixView<T> view) {
      const std::span values(view.data(), view.rows());
      const std::span sums(out.as<T>().data(), out.rows);
      root == KINPLACE_ALL_RANKS ? exact_allreduce(comm, values, sums)
                                 : exact_reduce(comm, values, sums, root);
    });
  });
}

}  // namespace

kinplace_status c_api::reduce_exactly(MPI_Comm comm, Index count, const double* values,
                                      Index sum_count, double* sums, int root) {
  return sum_elements(
      comm, [&] { return array_field(values, count, "values"); },
      [&] { return array_field(sums, sum_count, "sums"); }, root);
}

kinplace_status kinplace_exact_sum(MPI_Comm comm, int64_t count, const double* values,
                                   double* sum) {
  return sum_all(comm, [&] { return array_field(values, count, "values"); }, sum);
}

kinplace_status kinplace_exact_reduce(MPI_Comm comm, int64_t count, const double* values,
                                      double* sums, int root) {
  return reduce_exactly(comm, count, values, count, sums, root);
}

kinplace_status kinplace_exact_sum_field(MPI_Comm comm, kinplace_field values, void* sum) {
  return sum_all(comm, [&] { return values; }, sum);
}

kinplace_status kinplace_exact_reduce_field(MPI_Comm comm, kinplace_field values,
                                            kinplace_field out, int root) {
  return sum_elements(comm, [&] { return values; }, [&] { return out; }, root);
}
