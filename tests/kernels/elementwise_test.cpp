#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <kinplace/kernels.hpp>

#include "kernels/gpu_buffers.hpp"
#include "kernels/support/gpus.hpp"

namespace kinplace::test {
namespace {

std::vector<std::uint64_t> bit_patterns(const std::vector<double>& values) {
  std::vector<std::uint64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), std::bit_cast<std::uint64_t, double>);
  return bits;
}

/// Checks both calls with their operands in buffers, on the host, and in both places.
void expect_rounded_steps(const Device& device) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double a = 1 + 0x1p-30;  // a * a loses 2^-60, which a fused multiply-add would keep
  const std::vector x{a, -0.0, HUGE_VAL, 0.0, -nan, 3.0};
  const std::vector y{1 + 0x1p-29, 0.0, HUGE_VAL, -2.0, 1.0, -0.0};
  const auto sums = bit_patterns({0.0, -0.0, nan, 2.0, nan, 3 + 0x3p-30});
  const auto quotients = bit_patterns({1 - 0x1p-30, nan, nan, -0.0, nan, -HUGE_VAL});
  const Buffer x_there(device, x);
  for (const std::span<const double> first : {x_there.view(), std::span(x)}) {
    Buffer there(device, y);
    std::vector<double> here(y.size());
    divide(device, first, there.view(), here);
    EXPECT_EQ(bit_patterns(here), quotients);
    divide(device, first, y, there.view());
    EXPECT_EQ(bit_patterns(there.to_vector()), quotients);
    there.copy_from(here = y);
    axpby(device, a, first, -1, here);
    axpby(device, a, first, -1, there.view());
    EXPECT_EQ(bit_patterns(here), sums);
    EXPECT_EQ(bit_patterns(there.to_vector()), sums);
  }
  axpby(device, 1, {}, 1, {});
}

TEST(Elementwise, RoundsEachStepAndWritesOneNan) {
  expect_rounded_steps(Device::cpu(1));
}

TEST(Elementwise, GivesTheSameBitsOnAGpu) {
  SKIP_WITHOUT_GPU();
  expect_rounded_steps(Device::cuda());
}

TEST(Elementwise, RefusesAResultOnAnotherGpu) {
  SKIP_WITHOUT_GPU();
  const Device gpu = Device::cuda();
  const std::vector<double> ones(3, 1);
  std::vector<double> elsewhere(3);  // It passes for a buffer that this GPU does not hold.
  detail::add_gpu_buffer(elsewhere.data(), 3 * Index{sizeof(double)});
  EXPECT_THROW(divide(gpu, ones, ones, elsewhere), ShapeError);
  detail::remove_gpu_buffer(elsewhere.data());
}

TEST(Elementwise, RefusesOtherSizesAndOverlaps) {
  const Device cpu = Device::cpu(1);
  std::vector<double> three(3);
  std::vector<double> more(3);
  std::vector<double> two(2);
  EXPECT_THROW(axpby(cpu, 1, two, 1, three), ShapeError);
  EXPECT_THROW(axpby(cpu, 1, three, 1, three), ShapeError);
  EXPECT_THROW(divide(cpu, three, two, more), ShapeError);
  EXPECT_THROW(divide(cpu, three, more, two), ShapeError);
  EXPECT_THROW(divide(cpu, three, more, more), ShapeError);
}

}  // namespace
}  // namespace kinplace::test
