#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <kinplace/kernels.hpp>

#include "kernels/exact/partials.hpp"

namespace kinplace::detail {

class LuKernels;
class ResidentKernels;
struct LinkSums;

/// The input rows of a kernel: for each position of `segments`, that row of `x`, times the
/// segment's matrix if `times` is set. Any strides are allowed, and any dimension may be 0.
struct SegmentRows {
  MatrixView<const double> x{};
  Segments segments{};
  std::optional<Factors> times{};
  GemmMode mode = GemmMode::reproducible;

  [[nodiscard]] Index width() const { return times ? times->cols() : x.cols(); }
};

/// Where a reduction's results go.
struct Targets {
  /// The rounded results. A segment with no rows gets the operation's identity.
  MatrixView<double> out{};
  /// The target of each segment: its row of `out`, or ~i to keep it unrounded as partial result i.
  /// No two segments share a target. If this is empty, segment s goes to row s.
  std::span<const std::int32_t> of_segment{};
  Index partial_count = 0;
  /// Whether to combine all segments into one more partial result.
  bool with_total = false;

  [[nodiscard]] Index operator[](Index segment) const {
    return of_segment.empty() ? segment : of_segment[segment];
  }
};

struct Unrounded {
  Partials partials{};
  Partials total{};  ///< One partial result if Targets::with_total is set, otherwise none.
};

enum class FoldOp { sum, dot, min, max, argmin, argmax };

/// An approximate sum, within 2 * `error_bound` of `high` + `low` if that bound is finite.
struct Estimate {
  double high = -0.0;
  double low = 0;
  double error_bound = std::numeric_limits<double>::infinity();
};

/// The general form of a reduction: `op` over each segment's rows of `x`, column by column. An
/// array is one segment of one column; Each::column is one segment, and Each::row the same on the
/// transpose; keys become segments with listed rows. Views may have any strides (inputs also 0),
/// and any dimension may be 0. T is float, double or a 64-bit integer.
template <class T>
struct Fold {
  FoldOp op = FoldOp::sum;
  MatrixView<const T> x{};
  MatrixView<const T> y{};  ///< The second operand of a dot, with the shape of `x`.
  Segments segments{};
  /// Whether the columns are combined too. Then there is one segment, of all rows in order, and
  /// one result, and element (i, j) has the index i * cols + j.
  bool whole = false;
  /// The results, a row for each segment. An empty sum is still -0 until finish_sums() fixes it.
  MatrixView<T> out{};
  /// The results of argmin and argmax, in place of `out`. They are rows of `x`, not positions.
  MatrixView<Index> indices{};
  /// If set, an estimate of a whole sum or dot goes here, and nothing to `out`.
  Estimate* estimate = nullptr;

  // Only a GPU takes these two.

  /// If set, a whole sum or dot goes here unrounded, and nothing to `out`.
  LongDot* unrounded = nullptr;
  /// A number in device memory for each position, which argmin and argmax use in place of its row.
  const std::int32_t* labels = nullptr;
};

/// A row of sums for each segment, for finish_sums() to turn into means, or into +0 if empty.
template <class T>
struct Sums {
  Op op = Op::sum;  ///< Either sum or mean.
  Segments segments{};
  Index values_per_position = 1;
  MatrixView<T> out{};
};

/// Throws an OverflowError that names the segment and column of the result.
[[noreturn]] void throw_overflow(Index segment, Index col);

/// The interface that each device implements. Arguments have already been checked. Every NaN that a
/// back end writes must have the canonical bit pattern, `nan_bits`.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual DeviceKind kind() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  /// Returns how many host threads work at once.
  [[nodiscard]] virtual int threads() const { return 1; }
  /// Returns the free bytes of the device's own memory, or 0 if it has none.
  [[nodiscard]] virtual Index free_bytes() { return 0; }
  /// Returns a number that is equal for the processes of a host that use the same GPU.
  [[nodiscard]] virtual std::uint64_t identity() const { return 0; }

  /// Writes the product for position p to row p of `out`. `rows.times` must be set.
  virtual void multiply(const SegmentRows& rows, MatrixView<double> out) = 0;

  /// Combines the rows of each segment. `op` is sum, min or max.
  virtual Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) = 0;

  virtual void fold(const Fold<float>& job) = 0;
  virtual void fold(const Fold<double>& job) = 0;
  virtual void fold(const Fold<std::int64_t>& job) = 0;

  /// Computes the products, of any strides and sizes. Where alpha is 0, the inner size is 0 too.
  virtual void gemm(std::span<const Product<float>> products, GemmMode mode) = 0;
  virtual void gemm(std::span<const Product<double>> products, GemmMode mode) = 0;

  /// Returns the LU kernels, which live as long as the back end.
  [[nodiscard]] virtual LuKernels& lu() = 0;

  // The defaults below assume host memory, so a GPU overrides those that it is asked for. No size
  // is ever 0.

  virtual void finish_sums(const Sums<float>& sums);
  virtual void finish_sums(const Sums<double>& sums);

  /// Computes one batch of a sweep.
  virtual void sum_links(const LinkSums& job);

  /// Returns the kernels for fields that stay in the device's own memory, or null if it has none.
  [[nodiscard]] virtual ResidentKernels* resident() { return nullptr; }
  virtual void set_stream(CUstream_st* /*stream*/) {}

  /// Returns whether `memory` is the device's own, which the host cannot access.
  [[nodiscard]] virtual bool holds(const void* /*memory*/) { return false; }
  /// Returns zero-filled device memory.
  virtual std::shared_ptr<void> allocate(Index bytes);
  /// Copies bytes. At least one side must come from allocate().
  virtual void copy(std::span<std::byte> to, std::span<const std::byte> from);
  /// Pins host memory for as long as the returned handle lives.
  virtual std::shared_ptr<void> pin(std::span<const std::byte> memory, Pinning use);
};

/// Returns the operation that a back end runs for `op`: a mean is computed from a sum.
[[nodiscard]] inline Op combining_op(Op op) {
  return op == Op::mean ? Op::sum : op;
}

/// Estimates the sum of `x`, or its dot product with `y`, in one fast pass with an error bound. T
/// is float or double.
template <class T>
[[nodiscard]] Estimate estimate_sum(const Device& device, MatrixView<const T> x,
                                    const std::optional<MatrixView<const T>>& y);

/// Returns the exact sum of `x`, or its dot product with `y`, computed on a GPU.
template <class T>
[[nodiscard]] LongDot unrounded_sum(const Device& gpu, MatrixView<const T> x,
                                    const std::optional<MatrixView<const T>>& y);

/// Combines the rows listed in `rows.segments.rows`, or all rows if none are listed, into one
/// unrounded partial result. The segments' offsets are ignored.
[[nodiscard]] Partials reduce_all(const Device& device, SegmentRows rows, Op op);

}  // namespace kinplace::detail
