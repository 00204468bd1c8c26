#pragma once

#include <span>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

#include "common/library.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app::linpack {

/// Finds a column's pivot across ranks and gives its row to all of them, in one allreduce.
class PivotReduction {
 public:
  PivotReduction(const Communicator& ranks, Index width);
  PivotReduction(const PivotReduction&) = delete;
  PivotReduction& operator=(const PivotReduction&) = delete;
  ~PivotReduction();

  /// Collective. Returns the `row` of the rank whose values[col] is greatest in magnitude, and
  /// overwrites `values` with that rank's. A rank with no candidate passes empty `values`.
  Index choose_pivot(Index col, Index row, std::span<double> values);

 private:
  const Communicator& ranks_;
  std::vector<double> candidate_;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op op_ = MPI_OP_NULL;
};

}  // namespace kinplace::app::linpack
