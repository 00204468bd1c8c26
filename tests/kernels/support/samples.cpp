#include "kernels/support/samples.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <sstream>

namespace kinplace::test {
namespace {

Index between(Index least, Index most, std::mt19937_64& random) {
  return least + static_cast<Index>(random() % static_cast<std::uint64_t>(most - least + 1));
}

double either_sign(double value, std::mt19937_64& random) {
  return random() % 2 == 0 ? value : -value;
}

/// Returns a double with a random sign and mantissa, and an exponent from `least` to `most`.
double with_exponent(int least, int most, std::mt19937_64& random) {
  const double mantissa = 1.0 + std::ldexp(static_cast<double>(random() >> 12), -52);
  const auto exponent = static_cast<int>(between(least, most, random));
  return either_sign(std::ldexp(mantissa, exponent), random);
}

/// Returns a random value of that kind. Its rare cases come about once in `count` draws.
double draw_one(Values kind, Index count, std::mt19937_64& random) {
  const bool rare = between(0, count, random) == 0;
  switch (kind) {
    case Values::spread:
      return with_exponent(-50, 50, random);
    case Values::cancelling:
      return with_exponent(-1000, 1000, random);
    case Values::ties:
      return either_sign(rare ? 0x1p-106 : (random() % 2 == 0 ? 1.0 : 0x1p-53), random);
    case Values::subnormal:
      return with_exponent(-1074, -1020, random);
    case Values::huge:
      return with_exponent(1021, 1023, random);
    case Values::zeros:
      return rare ? 0.0 : -0.0;
    case Values::non_finite:
      if (rare) {
        const auto marked_nan = std::bit_cast<double>(std::uint64_t{0x7ff8'0000'0000'0abc});
        return either_sign(random() % 3 == 0 ? marked_nan : infinity, random);
      }
      break;
    case Values::plain:
      break;
  }
  return with_exponent(-2, 1, random);
}

std::vector<Index> offsets_of(const std::vector<Index>& sizes) {
  std::vector<Index> offsets(sizes.size() + 1, 0);
  std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
  return offsets;
}

}  // namespace

std::vector<double> draw(Values kind, Index count, std::mt19937_64& random) {
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return draw_one(kind, count, random); });
  if (kind == Values::cancelling || kind == Values::huge) {
    for (Index i = 2; i + 1 < count; i += 2) {
      values[i + 1] = -values[i];
    }
    std::ranges::shuffle(values, random);
  }
  return values;
}

std::vector<Index> draw_sizes(Index count, Index least, Index most) {
  std::mt19937_64 random(count);
  std::vector<Index> sizes(count);
  std::ranges::generate(sizes, [&] { return between(least, most, random); });
  return sizes;
}

std::string describe(const SampleShape& shape) {
  std::ostringstream text;
  text << shape.sizes.size() << " segments, " << offsets_of(shape.sizes).back() << " x "
       << shape.cols << ", values " << static_cast<int>(shape.values) << ", layout "
       << static_cast<int>(shape.layout) << (shape.gathered ? ", gathered" : "") << ", times "
       << static_cast<int>(shape.times) << " with " << shape.factor_cols << " columns, layout "
       << static_cast<int>(shape.factor_layout);
  return text.str();
}

Sample::Sample(const SampleShape& shape)
    : shape_(shape),
      offsets_(offsets_of(shape.sizes)),
      x_(offsets_.back(), shape.cols, shape.layout) {
  std::mt19937_64 random(offsets_.back() * 1000 + shape.cols);
  fill_by_segment(random);
  if (shape.gathered) {
    listed_rows_.resize(x_.rows());
    std::ranges::generate(listed_rows_, [&] { return between(0, x_.rows() - 1, random); });
  }
  const Index factor_size = shape.cols * shape.factor_cols;
  if (shape.times == Times::shared) {
    shared_factor_ = Matrix(draw(shape.factor_values, factor_size, random), shape.cols,
                            shape.factor_cols, shape.factor_layout);
  } else {
    factors_ = draw(shape.factor_values, std::ssize(shape.sizes) * factor_size, random);
  }
}

void Sample::fill_by_segment(std::mt19937_64& random) {
  for (Index segment = 0; segment < std::ssize(shape_.sizes); ++segment) {
    for (Index col = 0; col < x_.cols(); ++col) {
      Index row = offsets_[segment];
      for (const double value : draw(shape_.values, shape_.sizes[segment], random)) {
        x_(row++, col) = value;
      }
    }
  }
}

detail::SegmentRows Sample::rows(GemmMode mode) const {
  detail::SegmentRows rows{
      .x = x_.view(), .segments = {.offsets = offsets_, .rows = listed_rows_}, .mode = mode};
  const Index count = rows.segments.count();
  if (shape_.times == Times::shared) {
    rows.times = Factors::shared(shared_factor_.view());
  } else if (shape_.times == Times::each) {
    rows.times = Factors::each(factors_, count, shape_.cols, shape_.factor_cols);
  } else if (shape_.times == Times::each_transposed) {
    rows.times = transposed(Factors::each(factors_, count, shape_.factor_cols, shape_.cols));
  }
  return rows;
}

}  // namespace kinplace::test
