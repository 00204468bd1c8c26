#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <kinplace/kernels.hpp>

#include "exact/partials.hpp"

namespace kinplace::detail {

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

  /// Writes the row of each position to `out`. `rows` has factors.
  virtual void multiply(const SegmentRows& rows, MatrixView<double> out) = 0;

  /// Combines the rows of each segment. `op` is sum, min or max.
  virtual Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) = 0;
};

/// The operation that a back end combines with: a mean is finished from a sum.
[[nodiscard]] inline Op combining_op(Op op) {
  return op == Op::mean ? Op::sum : op;
}

/// Combines all rows that `rows` lists, or without a list all of its matrix, into one partial.
/// Its offsets are ignored.
[[nodiscard]] Partials reduce_all(const Device& device, SegmentRows rows, Op op);

}  // namespace kinplace::detail
