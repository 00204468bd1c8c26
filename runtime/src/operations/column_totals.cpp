#include "operations/column_totals.hpp"

#include <algorithm>
#include <limits>

namespace kinplace::detail {

static_assert(sizeof(LongSum) == LongSum::word_count * sizeof(std::int64_t));

ColumnTotals::ColumnTotals(Op op, Index width)
    : op_(op),
      width_(width),
      sums_(op == Op::sum ? width : 0),
      keys_(op == Op::sum ? 0 : width, order_key(identity(op))) {}

/// Beyond every other key, so that NaN wins.
std::int64_t ColumnTotals::nan_key() const {
  using Limits = std::numeric_limits<std::int64_t>;
  return op_ == Op::min ? Limits::min() : Limits::max();
}

void ColumnTotals::add(const Partials& partials) {
  const std::vector<double> terms = partials.terms(0);
  for (Index i = 0; i < std::ssize(terms); ++i) {
    if (op_ == Op::sum) {
      sums_[i % width_].add(terms[i]);
    } else {
      const std::int64_t key = is_nan(terms[i]) ? nan_key() : order_key(terms[i]);
      keys_[i] = op_ == Op::min ? std::min(keys_[i], key) : std::max(keys_[i], key);
    }
  }
}

void ColumnTotals::reduce_to_root(const Communicator& comm) {
  for (LongSum& sum : sums_) {
    sum.carry();
  }
  const bool is_sum = op_ == Op::sum;
  MPI_Op extreme = op_ == Op::min ? MPI_MIN : MPI_MAX;
  constexpr Index most_cols = 1 << 20;  // keeps the count within an int
  const Waiting waiting;
  for (Index col = 0; col < width_; col += most_cols) {
    void* words = is_sum ? static_cast<void*>(&sums_[col]) : &keys_[col];
    const Index count = std::min(most_cols, width_ - col) * (is_sum ? LongSum::word_count : 1);
    check(MPI_Reduce(comm.is_root() ? MPI_IN_PLACE : words, comm.is_root() ? words : nullptr,
                     static_cast<int>(count), MPI_INT64_T, is_sum ? MPI_SUM : extreme, 0,
                     comm.get()));
  }
}

double ColumnTotals::rounded(Index col) const {
  if (op_ == Op::sum) {
    return sums_[col].rounded();
  }
  return keys_[col] == nan_key() ? from_bits(nan_bits) : from_order_key(keys_[col]);
}

}  // namespace kinplace::detail
