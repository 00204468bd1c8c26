// Tests sizes above 2^31, using a few pages that are mapped many times.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <kinplace/kernels.hpp>

#include "kernels/support/gpus.hpp"

namespace kinplace::test {
namespace {

constexpr Index period = 1 << 20;
constexpr Index huge_count = (Index{1} << 31) + period;

/// Provides a huge array of ones. All but the last `period` elements alias the same memory.
class HugeSizes : public testing::Test {
 protected:
  void SetUp() override {
    constexpr std::size_t period_bytes = period * sizeof(float);
    void* memory = mmap(nullptr, huge_count * sizeof(float), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT_NE(memory, MAP_FAILED);
    values = {static_cast<float*>(memory), huge_count};
    const int file = memfd_create("period", 0);
    ASSERT_EQ(ftruncate(file, period_bytes), 0);
    for (Index first = 0; first + period < huge_count; first += period) {
      ASSERT_NE(mmap(&values[first], period_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                     file, 0),
                MAP_FAILED);
    }
    close(file);
    std::ranges::fill(values.first(period), 1);
    std::ranges::fill(values.last(period), 1);
  }

  void TearDown() override { munmap(values.data(), values.size_bytes()); }

  Device device = Device::cpu();
  std::span<float> values;
};

TEST_F(HugeSizes, AreSummedAndSearched) {
  values[huge_count - 3] = 1025;
  EXPECT_EQ(argmax(device, values), huge_count - 3);
  std::vector<float> sums(2);
  reduce(device, values, Segments{{{0, huge_count - 4, huge_count}}}, Op::sum, sums);
  EXPECT_EQ(sums, (std::vector<float>{huge_count, 1028}));  // the first is rounded
}

TEST_F(HugeSizes, AreStridesOfProductsAndReductions) {
  constexpr Index far = Index{1} << 31;
  values[far] = 3;
  values[far + 1] = 5;
  const auto x = strided(values, 2, 2, far, 1);
  std::vector<float> out(4);
  std::vector<std::pair<Device, bool>> ways{{device, false}};
  // Packing hides the stride from a GPU's kernels, unless they work in place. A real card would
  // have to pin all 8 GiB for that.
  if (take_emulated_counts()) {
    ways.insert(ways.end(), {{Device::cuda(), false}, {Device::cuda(), true}});
  }
  for (const auto& [on, in_place] : ways) {
    const PinnedMemory pinned(on, values.first(in_place ? values.size() : 0), Pinning::zero_copy);
    for (const GemmMode mode : {GemmMode::reproducible, GemmMode::vendor}) {
      std::ranges::fill(out, 0);
      gemm(on, x, transposed(x), row_major(out, 2, 2), {mode});
      EXPECT_EQ(out, (std::vector<float>{2, 8, 8, 34}));
    }
    reduce(on, x, Each::row, Op::sum, std::span(out).first(2));
    reduce(on, x, Each::column, Op::sum, std::span(out).last(2));
    EXPECT_EQ(out, (std::vector<float>{2, 8, 4, 6}));
  }
}

TEST_F(HugeSizes, AreSummedExactlyInPiecesWhereTheyCancel) {
  const std::span<float> some = values.last(3 * period + 5);
  some[some.size() - 2] = 0x1p100F;
  some[some.size() - period] = -0x1p100F;
  EXPECT_EQ(reduce(device, some, Op::sum), 3 * period + 3);
}

TEST_F(HugeSizes, AreMultipliedInPartsOfRows) {
  constexpr Index rows = 4099;
  constexpr Index size = 131;
  const auto a = row_major(values.last(rows * size), rows, size);
  std::vector<float> expected;
  for (Index row = 0; row < rows; ++row) {
    a(row, row % size) = static_cast<float>(row);
    expected.insert(expected.end(), size, static_cast<float>(row + size - 1));
  }
  std::vector<float> c(rows * size);
  gemm(device, a, row_major(values.first(size * size), size, size), row_major(c, rows, size));
  EXPECT_TRUE(c == expected);
}

}  // namespace
}  // namespace kinplace::test
