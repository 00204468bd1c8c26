// Tests how calls too large to run are cut into chunks. No values are read.
#include "cuda/host/chunks.hpp"

#include <array>
#include <limits>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

namespace kinplace::test {
namespace {

using detail::cuda::Chunk;
using detail::cuda::Chunker;
using detail::cuda::Demand;

constexpr Index huge = Index{1} << 33;
constexpr Demand streamed{.position = {.per_column = 8},
                          .segment = {.fixed = 100, .per_column = 64},
                          .is_streamed = true,
                          .narrowest = 1024,
                          .widest = std::numeric_limits<Index>::max()};

std::size_t card_bytes() {
  return std::size_t{80} << 30;
}

TEST(GpuChunks, CoverBillionsOfRowsInStepsThatCublasCanCount) {
  const std::array<Index, 6> offsets{0, 5, 5, huge, huge + 1, 2 * huge};
  Index position = 0;
  Index finished_segments = 0;
  Chunker({.offsets = offsets}, 32, streamed, card_bytes).for_each([&](const Chunk& chunk) {
    ASSERT_EQ(chunk.first_position, position);
    ASSERT_EQ(chunk.first_segment, finished_segments);
    ASSERT_LE(chunk.positions * 32, std::numeric_limits<int>::max());
    position += chunk.positions;
    finished_segments += chunk.ends_segment ? chunk.segment_count() : 0;
  });
  EXPECT_EQ(position, offsets.back());
  EXPECT_EQ(finished_segments, 5);
}

TEST(GpuChunks, CoverBillionsOfColumnsWithWholeSegments) {
  const std::array<Index, 2> offsets{0, 3};
  Index left = 0;
  Chunker({.offsets = offsets}, huge + 1, streamed, card_bytes).for_each([&](const Chunk& chunk) {
    ASSERT_EQ(chunk.panel.left, left);
    ASSERT_TRUE(chunk.is_whole);
    left += chunk.panel.width;
  });
  EXPECT_EQ(left, huge + 1);
}

TEST(GpuChunks, TakeAnArrayOnTheCardAtOnceWithoutAskingForFreeMemory) {
  const std::array<Index, 2> offsets{0, huge};
  Demand resident = streamed;
  resident.position = {};
  const auto unasked = []() -> std::size_t { throw std::logic_error("it asked"); };
  std::vector<Index> sizes;
  Chunker({.offsets = offsets}, 1, resident, unasked).for_each([&](const Chunk& chunk) {
    sizes.push_back(chunk.positions);
  });
  EXPECT_EQ(sizes, std::vector{huge});
}

}  // namespace
}  // namespace kinplace::test
