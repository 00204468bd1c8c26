// Seeded inputs for the kernels.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/support/matrix.hpp"

namespace kinplace::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double largest = std::numeric_limits<double>::max();
inline constexpr double smallest = std::numeric_limits<double>::denorm_min();

inline constexpr std::array all_ops{Op::sum, Op::min, Op::max, Op::mean};

enum class Values {
  /// Values within a factor of 16 of each other, whose sums fit in two doubles.
  plain,
  /// Values spread over 30 decades, so that some sums fit in two doubles and some do not.
  spread,
  /// Values spread over 600 decades, of which all but a few cancel within a segment's column.
  cancelling,
  /// Powers of two, 53 or 106 bits apart, so that many sums are ties or just miss one.
  ties,
  subnormal,
  /// Values near the largest double, so that sums overflow on the way or in the end.
  huge,
  /// Zeros, nearly all negative.
  zeros,
  /// Plain values with a few infinities and NaNs of either sign.
  non_finite,
};

inline constexpr std::array all_values{Values::plain, Values::spread,    Values::cancelling,
                                       Values::ties,  Values::subnormal, Values::huge,
                                       Values::zeros, Values::non_finite};

[[nodiscard]] std::vector<double> draw(Values kind, Index count, std::mt19937_64& random);

/// Returns `count` random sizes from `least` to `most`.
[[nodiscard]] std::vector<Index> draw_sizes(Index count, Index least, Index most);

enum class Times { nothing, shared, each, each_transposed };

inline constexpr std::array all_factors{Times::shared, Times::each, Times::each_transposed};

struct SampleShape {
  std::vector<Index> sizes{};  ///< The size of each segment.
  Index cols = 1;
  Values values = Values::plain;
  Layout layout = Layout::rows;
  /// Whether positions name random rows, many of them twice.
  bool gathered = false;
  Times times = Times::nothing;
  Index factor_cols = 0;
  Values factor_values = Values::plain;
  /// The layout of the factor, if all segments share one.
  Layout factor_layout = Layout::rows;
};

[[nodiscard]] std::string describe(const SampleShape& shape);

/// Generates and owns the data that a SegmentRows views.
class Sample {
 public:
  explicit Sample(const SampleShape& shape);

  [[nodiscard]] detail::SegmentRows rows(GemmMode mode = GemmMode::reproducible) const;

 private:
  void fill_by_segment(std::mt19937_64& random);

  SampleShape shape_;
  std::vector<Index> offsets_;
  std::vector<std::int32_t> listed_rows_;
  Matrix x_;
  Matrix shared_factor_{0, 0};
  std::vector<double> factors_;
};

}  // namespace kinplace::test
