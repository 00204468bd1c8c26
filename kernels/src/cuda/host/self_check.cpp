#include "cuda/host/self_check.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <kinplace/kernels.hpp>

#include "exact/doubles.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::detail::cuda {
namespace {

/// Values with full mantissas and both signs, so that a step rounded wrongly shows.
std::vector<double> irregular_values(Index count) {
  std::vector<double> values(count);
  for (Index i = 0; i < count; ++i) {
    values[i] = static_cast<double>(i % 19 - 9) / static_cast<double>(i % 23 + 3);
  }
  return values;
}

/// `compute(device, out)` fills a matrix of the given shape.
template <class Compute>
void compare(const Device& device, const std::string& what, Index rows, Index cols,
             Compute compute) {
  std::vector<double> found(rows * cols);
  std::vector<double> expected(rows * cols);
  compute(device, row_major(found, rows, cols));
  compute(reference_device(), row_major(expected, rows, cols));
  if (!std::ranges::equal(found, expected, {}, to_bits, to_bits)) {
    throw DeviceError(
        device.description() + " failed its self-check; its " + what +
        " differ from the CPU's; have the card and its driver checked, or use the CPU");
  }
}

/// The first column fits in two doubles, the second needs long sums, and the third is subnormal.
/// The last segment is long enough for several levels and strands.
void check_reductions(const Device& device) {
  constexpr std::array<Index, 4> offsets{0, 1, 6, 4200};
  constexpr Index cols = 3;
  std::vector<double> values = irregular_values(offsets.back() * cols);
  const auto x = row_major(values, offsets.back(), cols);
  constexpr std::array scales{1e-200, 1.0, 1e200};
  for (Index row = 0; row < x.rows(); ++row) {
    x(row, 1) *= scales[row % 3];
    x(row, 2) = from_bits(row);
  }
  for (const Op op : {Op::sum, Op::min, Op::max}) {
    compare(device, op == Op::sum ? "sums" : "extremes", std::ssize(offsets) - 1, cols,
            [&](const Device& on, MatrixView<double> out) {
              reduce_segments(on, x, {.offsets = offsets}, op, out);
            });
  }
}

/// One segment for the strips and one for the tiles, with an inner size of more than one slab.
void check_products(const Device& device) {
  constexpr std::array<Index, 3> offsets{0, 3, 51};
  constexpr Index inner = 17;
  constexpr Index cols = 33;
  const std::vector<double> a = irregular_values(offsets.back() * inner);
  const std::vector<double> factors = irregular_values(2 * inner * cols);
  compare(device, "products", offsets.back(), cols, [&](const Device& on, MatrixView<double> out) {
    gemm_segments(on, row_major(a, offsets.back(), inner), {.offsets = offsets},
                  Factors::each(factors, 2, inner, cols), out);
  });
}

}  // namespace

void self_check(const Device& device) {
  check_reductions(device);
  check_products(device);
}

}  // namespace kinplace::detail::cuda
