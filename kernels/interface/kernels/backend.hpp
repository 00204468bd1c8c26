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

/// What a kernel works on: for each position of `segments`, that row of `x`, multiplied by its
/// segment's factor if there are factors. `x` and the factors may have any strides, and any
/// dimension may be 0.
struct SegmentRows {
  MatrixView<const double> x{};
  Segments segments{};
  std::optional<Factors> times{};
  GemmMode mode = GemmMode::reproducible;

  [[nodiscard]] Index width() const { return times ? times->cols() : x.cols(); }
};

/// Where a reduction's results go.
struct Targets {
  /// Rounded results. A segment with no rows gets the identity.
  MatrixView<double> out{};
  /// For each segment, its row of `out`, or ~i to leave it unrounded as partial i. No two segments
  /// share a target. If empty, segment s goes to row s.
  std::span<const std::int32_t> of_segment{};
  Index partial_count = 0;
  /// Whether to combine all segments into one more partial.
  bool with_total = false;

  [[nodiscard]] Index operator[](Index segment) const {
    return of_segment.empty() ? segment : of_segment[segment];
  }
};

struct Unrounded {
  Partials partials{};
  Partials total{};  ///< One partial, if it was asked for.
};

enum class FoldOp { sum, dot, min, max, argmin, argmax };

/// A sum lies within twice `error_bound` of `high` + `low`. A doubt that is not finite says
/// nothing.
struct Estimate {
  double high = -0.0;
  double low = 0;
  double error_bound = std::numeric_limits<double>::infinity();
};

/// A reduction of floats, doubles or 64-bit integers: `op` over each segment's rows of `x`, column
/// by column. An array is one segment of one column, a matrix's columns are one segment, its rows
/// are the same transposed, and keys are segments with listed rows. Views may have any strides, 0
/// too for inputs, and any dimension may be 0.
template <class T>
struct Fold {
  FoldOp op = FoldOp::sum;
  MatrixView<const T> x{};
  MatrixView<const T> y{};  ///< Only for dot, with the shape of `x`.
  Segments segments{};
  /// Whether the columns are combined too. Then there is one segment, of all rows in order, and
  /// one result, and element (i, j) has the index i * cols + j.
  bool whole = false;
  /// A row for each segment, as exact/accumulators.hpp gives it: an empty sum is -0.
  MatrixView<T> out{};
  /// Instead of `out` for argmin and argmax: rows of `x`, not positions.
  MatrixView<Index> indices{};
  /// Only for the CPU: instead of `out`, for a whole sum or dot that is a part of a greater one.
  Estimate* estimate = nullptr;
};

/// A row of sums for each segment, which are yet to be finished as Op documents.
template <class T>
struct Sums {
  Op op = Op::sum;  ///< Or mean.
  Segments segments{};
  Index values_per_position = 1;
  MatrixView<T> out{};
};

/// Reports the result of that segment and column as an OverflowError.
[[noreturn]] void throw_overflow(Index segment, Index col);

/// One implementation of the kernels. Arguments have been checked. Every NaN that a back end
/// writes is the canonical one.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual DeviceKind kind() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  /// Of the host, that work at once.
  [[nodiscard]] virtual int threads() const { return 1; }
  /// What is left of the memory of a device that has its own.
  [[nodiscard]] virtual Index free_bytes() { return 0; }
  /// Equal for the processes of a host that share that memory.
  [[nodiscard]] virtual std::uint64_t identity() const { return 0; }

  /// Writes the row of each position to `out`. `rows` has factors.
  virtual void multiply(const SegmentRows& rows, MatrixView<double> out) = 0;

  /// Combines the rows of each segment. `op` is sum, min or max.
  virtual Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) = 0;

  virtual void fold(const Fold<float>& job) = 0;
  virtual void fold(const Fold<double>& job) = 0;
  virtual void fold(const Fold<std::int64_t>& job) = 0;

  /// Views may have any strides, and any dimension may be 0. Where alpha is 0, so is the depth.
  virtual void gemm(std::span<const Product<float>> products, GemmMode mode) = 0;
  virtual void gemm(std::span<const Product<double>> products, GemmMode mode) = 0;

  /// They live as long as the back end.
  [[nodiscard]] virtual LuKernels& lu() = 0;

  // The rest default to host memory, so a back end with its own overrides them all. No size is 0.

  virtual void finish_sums(const Sums<float>& sums);
  virtual void finish_sums(const Sums<double>& sums);

  /// Whether `memory` is the device's own, which the host cannot touch.
  [[nodiscard]] virtual bool holds(const void* /*memory*/) { return false; }
  /// The memory holds zeros.
  virtual std::shared_ptr<void> allocate(Index bytes);
  /// At least one side is from allocate().
  virtual void copy(std::span<std::byte> to, std::span<const std::byte> from);
  /// The memory is pinned for as long as the result lives.
  virtual std::shared_ptr<void> pin(std::span<const std::byte> memory, Pinning use);
};

/// The operation that a back end combines with: a mean is finished from a sum.
[[nodiscard]] inline Op combining_op(Op op) {
  return op == Op::mean ? Op::sum : op;
}

/// Of all elements of `x`, or of their products with those of `y`, in one fast pass.
[[nodiscard]] Estimate estimate_sum(const Device& cpu, MatrixView<const double> x,
                                    const std::optional<MatrixView<const double>>& y);

/// Combines all rows that `rows` lists, or without a list all of its matrix, into one partial.
/// Its offsets are ignored.
[[nodiscard]] Partials reduce_all(const Device& device, SegmentRows rows, Op op);

}  // namespace kinplace::detail
