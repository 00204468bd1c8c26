// One number from all ranks, with the same bits however the values are spread. A first reduction
// merges a summary of 56 bytes from each rank: its sum as two doubles with an error bound, its best
// candidate for an extreme, and a hash of its arguments. If both ends of the merged error interval
// round alike, as they nearly always do, that is the result. Otherwise a second reduction adds long
// accumulators, which lose no bit. A total thus costs about as much as one MPI_Allreduce.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "kernels/backend.hpp"
#include "operations/numbers.hpp"
#include "runtime/agreement.hpp"
#include "runtime/requests.hpp"

namespace kinplace::detail {

/// What one or more ranks contribute to a total. Merging two gives the same bits in either order.
struct Summary {
  void add(const Estimate& other);
  /// Offers a candidate for the minimum or maximum, by its extreme_key().
  void offer(std::int64_t key, EntityId entity) { best = std::min(best, {key, entity}); }
  void merge(const Summary& other);

  Estimate sum{.error_bound = 0};
  Index count = 0;  ///< The number of values.
  /// The best candidate's key and entity id. The lexicographically least pair wins.
  std::array<std::int64_t, 2> best{worst_key, worst_key};
  /// A hash of the call and its arguments, or 0 if ranks disagree on them or one has failed.
  std::uint64_t signature = 0;
};
static_assert(std::is_trivially_copyable_v<Summary>, "it travels as bytes");

/// One rank's terms of a sum: the elements of `x`, or their products with `y`.
template <class T>
struct SumTerms {
  /// Adds an estimate from one fast pass.
  void add_to(Summary& own) const;
  [[nodiscard]] LongDot exactly() const;

  Device device;  ///< The CPU, unless one of the operands lies on a GPU.
  MatrixView<const T> x;
  std::optional<MatrixView<const T>> y{};
};

/// Computes one number from all ranks, in a reduction that also checks their arguments.
class ExactTotal {
 public:
  ExactTotal(MPI_Comm comm, std::string_view call, NumberType type, Op op = Op::sum, Index cols = 1,
             std::optional<int> root = {});

  /// Calls fill(summary) for this rank's part. An error from it is thrown by finish() on all ranks.
  template <class Fill>
  void summarise(const Fill& fill) {
    error_.attempt([&] { fill(all_); });
    all_.signature = error_.failed() ? 0 : all_.signature;
  }

  /// Collective. Every rank calls the same one of these. The second does not wait for any rank, and
  /// the object must then not move.
  void reduce();
  void start();

  /// Collective. Returns the merged summaries, or throws any rank's error.
  const Summary& finish();

  /// Collective. Returns the sum or mean. If the error bound leaves its rounding uncertain, as when
  /// values cancel almost entirely or nearly tie, it adds up what `exactly` returns on each rank.
  template <class T>
  [[nodiscard]] T finish_sum(Op op, const std::function<LongDot()>& exactly);

 private:
  MPI_Comm comm_;
  std::string_view call_;
  std::array<Argument, 4> arguments_;
  DeferredError error_;
  Summary all_;
  std::optional<Requests> started_;
};

/// The total of each column of a matrix whose rows are spread over the ranks.
class ColumnTotals {
 public:
  /// `op` is sum, min or max.
  ColumnTotals(Op op, Index width);

  /// Adds rows from this rank, given in row-major order.
  void add(std::span<const double> rows) { terms_.insert(terms_.end(), rows.begin(), rows.end()); }

  /// Collective. Writes the totals on `root`, or without a root on every rank.
  void reduce(MPI_Comm comm, std::optional<int> root, std::span<double> totals);

 private:
  /// Accumulators are large, so wide rows are reduced in batches of this many columns.
  static constexpr Index batch = 256;

  void write_words(Index col, std::int64_t* words) const;

  Op op_;
  Index width_;
  Index column_words_;  ///< A column travels as the words of a LongSum, or as one key.
  std::vector<double> terms_;
  std::vector<std::int64_t> words_;
};

/// Throws ShapeError unless `root` is empty or one of the ranks.
void require_root(std::optional<int> root, int ranks);

}  // namespace kinplace::detail
