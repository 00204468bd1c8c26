// Calls too large to run in a test are still cut correctly. No value is touched here.
#include <array>
#include <limits>

#include <gtest/gtest.h>

#include "cuda/host/chunks.hpp"

namespace kinplace::test {
namespace {

using detail::cuda::Chunk;
using detail::cuda::Chunker;
using detail::cuda::Panel;

constexpr Index huge = Index{1} << 33;
constexpr std::size_t card_bytes = std::size_t{80} << 30;

MatrixView<const double> shape(Index rows, Index cols) {
  return {{}, nullptr, rows, cols, cols, 1};
}

TEST(GpuChunks, CoverBillionsOfRowsInStepsThatCublasCanCount) {
  const std::array<Index, 6> offsets{0, 5, 5, huge, huge + 1, 2 * huge};
  const Chunker chunker({.x = shape(offsets.back(), 32),
                         .segments = {.offsets = offsets},
                         .times = Factors::shared(shape(32, 7))},
                        card_bytes);
  Index position = 0;
  Index finished_segments = 0;
  chunker.for_each_chunk(chunker.panels().at(0), [&](const Chunk& chunk) {
    ASSERT_EQ(chunk.first_position, position);
    ASSERT_EQ(chunk.first_segment, finished_segments);
    ASSERT_LE(chunk.positions() * 32, std::numeric_limits<int>::max());
    position += chunk.positions();
    finished_segments += chunker.ends_segment(chunk) ? chunk.segment_count() : 0;
  });
  EXPECT_EQ(position, offsets.back());
  EXPECT_EQ(finished_segments, 5);
}

TEST(GpuChunks, CoverBillionsOfColumns) {
  const std::array<Index, 2> offsets{0, 3};
  const Chunker chunker({.x = shape(3, huge + 1), .segments = {.offsets = offsets}}, card_bytes);
  Index left = 0;
  for (const Panel& panel : chunker.panels()) {
    ASSERT_EQ(panel.left, left);
    left += panel.width;
  }
  EXPECT_EQ(left, huge + 1);
}

}  // namespace
}  // namespace kinplace::test
