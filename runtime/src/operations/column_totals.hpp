#pragma once

#include <cstdint>
#include <vector>

#include "exact/partials.hpp"
#include "mpi/communicator.hpp"

namespace kinplace::detail {

/// One rank's part of a total, as integers that MPI's own operations combine exactly and in any
/// order: the words of a LongSum for each column, or a key that orders as the doubles do.
class ColumnTotals {
 public:
  /// `op` is sum, min or max.
  ColumnTotals(Op op, Index width);

  /// Adds the first partial of `partials`.
  void add(const Partials& partials);

  /// Collective. Combines the parts with MPI_Reduce; afterwards rank 0 holds the whole.
  void reduce_to_root(const Communicator& comm);

  [[nodiscard]] double rounded(Index col) const;

 private:
  [[nodiscard]] std::int64_t nan_key() const;

  Op op_;
  Index width_;
  std::vector<LongSum> sums_;
  std::vector<std::int64_t> keys_;
};

}  // namespace kinplace::detail
