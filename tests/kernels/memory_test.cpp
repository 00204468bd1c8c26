// Tests that one program with buffers and pinned memory serves every device.
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "kernels/support/backends.hpp"
#include "kernels/support/error_text.hpp"

namespace kinplace::test {
namespace {

using Memory = BackendTest;
using Doubles = std::vector<double>;

TEST_P(Memory, BuffersStartAsZerosAndCopyInParts) {
  Buffer<float> buffer(device(), 5);
  buffer.copy_from(std::array{1.0F, 2.0F}, 2);
  EXPECT_EQ(buffer.to_vector(), (std::vector{0.0F, 0.0F, 1.0F, 2.0F, 0.0F}));
  Buffer<float> other(device(), 2);
  buffer.copy_to(other.view(), 1);
  EXPECT_EQ(other.to_vector(), (std::vector{0.0F, 1.0F}));

  std::vector<std::int8_t> odd(100'003);
  std::iota(odd.begin(), odd.end(), 0);
  EXPECT_EQ(Buffer(device(), odd).to_vector(), odd);
  EXPECT_TRUE(Buffer<double>(device(), 0).to_vector().empty());
}

TEST_P(Memory, BuffersRefuseWhatDoesNotFit) {
  Buffer<double> buffer(device(), 3);
  Doubles two(2);
  EXPECT_EQ(error_text<ShapeError>([&] { buffer.copy_from(two, 2); }),
            "2 elements from 2 reach outside a buffer of 3");
  EXPECT_THROW(buffer.copy_to(two, -1), ShapeError);
  EXPECT_THROW(buffer.copy_from(buffer.view().first(2), 1), ShapeError);
  EXPECT_THROW(Buffer<double>(device(), -1), ShapeError);
  EXPECT_THROW(Buffer<double>(device(), Index{1} << 61), ShapeError);
}

TEST_P(Memory, KernelsTakeBuffersPinnedAndPlainMemoryTogether) {
  const Buffer x(device(), Doubles{1, 2, 3, 4, 5, 6});
  Doubles w{1, 10, 100, 1000};
  Doubles means(6, -1.0);
  const std::array<Index, 4> offsets{0, 2, 3, 3};
  for (const Pinning use : {Pinning::direct_copy, Pinning::zero_copy}) {
    const PinnedMemory pinned_w(device(), w, use);
    const PinnedMemory pinned_means(device(), means, use);
    Buffer<double> y(device(), 6);
    gemm(device(), row_major(x.view(), 3, 2), transposed(row_major(w, 2, 2)),
         row_major(y.view(), 3, 2));
    EXPECT_EQ(y.to_vector(), (Doubles{21, 2100, 43, 4300, 65, 6500}));
    EXPECT_EQ(dot(device(), y.view(), Doubles{1, 0, 0, 0, 1, 0}), 86);
    EXPECT_EQ(argmax(device(), y.view()), 5);
    reduce_segments(device(), row_major(y.view(), 3, 2), {offsets}, Op::mean,
                    row_major(means, 3, 2));
    EXPECT_EQ(Doubles(means.begin(), means.end() - 2), (Doubles{32, 3200, 65, 6500}));
    EXPECT_NE(means[5], means[5]);
    means.assign(6, -1.0);
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Memory, testing::ValuesIn(all_backends()), backend_name);

using LargeBuffer = BackendTest;

TEST_P(LargeBuffer, IsReducedBeyondTwoBillionElements) {
  constexpr Index count = (Index{1} << 31) + 6;
  std::optional<Buffer<float>> x;
  if (error_text<DeviceError>([&] { x.emplace(device(), count); }) != nothing_thrown) {
    GTEST_SKIP() << "the card has less than 9 GB free";
  }
  x->copy_from(std::array{0x1p100F, 3.0F, 0x1p-100F});
  x->copy_from(std::array{-0x1p100F, 0x1p110F, -0x1p110F}, count - 3);
  EXPECT_EQ(reduce(device(), x->view(), Op::sum), 3.0F);
  EXPECT_EQ(argmax(device(), x->view()), count - 2);
  std::array<float, 2> least{};
  reduce(device(), row_major(x->view(), count / 2, 2), Each::column, Op::min, least);
  EXPECT_EQ(least, (std::array{0.0F, -0x1p110F}));
}

INSTANTIATE_TEST_SUITE_P(Kernels, LargeBuffer,
                         testing::Values(BackendChoice{.name = "gpu_large",
                                                       .open = [] { return Device::cuda(); },
                                                       .needs_card = true}),
                         backend_name);

}  // namespace
}  // namespace kinplace::test
