// Tests which memory a GPU uses, what it copies, and what it gives to cuBLAS.
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include <kinplace/kernels.hpp>

#include "cuda/host/packing.hpp"
#include "kernels/backend.hpp"
#include "kernels/support/error_text.hpp"
#include "kernels/support/gpus.hpp"
#include "kernels/support/watched_gpu.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::test {
namespace {

template <class T>
std::vector<T> small_integers(Index count) {
  std::vector<T> values(count);
  for (Index i = 0; i < count; ++i) {
    values[i] = static_cast<T>(i * i % 101 - 47);
  }
  return values;
}

class GpuTraffic : public testing::Test {
 protected:
  static constexpr std::size_t capacity = 1 << 20;
  /// An allowance for the copies of results and counters.
  static constexpr std::size_t few_bytes = 1000;

  Usage sum_and_check(std::span<const double> view, const std::vector<double>& values) {
    (void)gpu->take_usage();
    EXPECT_EQ(reduce(device, view, Op::sum), std::accumulate(values.begin(), values.end(), 0.0));
    return gpu->take_usage();
  }

  /// Tries every layout of every operand, singly and grouped, on values that sum exactly.
  template <class T>
  void expect_cublas_takes_every_layout() {
    const std::vector<T> a = small_integers<T>(100);
    const Buffer<T> on_card(device, a);
    const auto run = [&](const Device& on, std::span<const T> in, bool grouped) {
      Buffer<T> c(on, small_integers<T>(1600));
      std::vector<Product<T>> products;
      for (int i = 0; i < 16; ++i) {
        const auto view = [&](auto elements, Index rows, Index cols, int bit) {
          return (i & bit) == 0 ? strided(elements, rows, cols, cols + 2, 1)
                                : strided(elements, rows, cols, 1, rows + 1);
        };
        const Index m = i < 8 ? 3 : 1;
        products.push_back({view(in, m, 5, 1), view(in.subspan(8), 5, 4, 2),
                            view(c.view().subspan(Index{100} * i), m, 4, 4), T(i + 1), T(i % 3)});
        if (!grouped) {
          gemm_grouped(on, std::span(products).last(1), {GemmMode::vendor});
        }
      }
      gemm_grouped(on, std::span(products).first(grouped ? 16 : 0), {GemmMode::vendor});
      return c.to_vector();
    };
    for (const bool grouped : {false, true}) {
      EXPECT_EQ(run(device, on_card.view(), grouped), run(detail::reference_device(), a, grouped));
      (void)gpu->take_usage();
      (void)run(device, on_card.view(), grouped);
      const Usage usage = gpu->take_usage();
      EXPECT_EQ(std::reduce(usage.blas_calls.begin(), usage.blas_calls.end()), grouped ? 1 : 16);
      EXPECT_EQ(usage.launches[detail::cuda::Launch(detail::cuda::MultiplyStrips<T>{}).index()], 0);
    }
  }

  void SetUp() override {
    SKIP_WITHOUT_GPU();
    gpu = watched_gpu(capacity);
    device = device_on(gpu);
  }

  std::shared_ptr<WatchedGpu> gpu;
  Device device = Device::cpu(1);
};

TEST_F(GpuTraffic, CopiesNoBuffer) {
  const std::vector<double> values = small_integers<double>(50'000);
  EXPECT_LT(sum_and_check(Buffer(device, values).view(), values).bytes_copied, few_bytes);
  EXPECT_EQ(gpu->bytes_held(), 0U);
}

TEST_F(GpuTraffic, StreamsMoreThanItsMemoryThroughStagingOnAllStreams) {
  const std::vector<double> values = small_integers<double>(capacity / 4);
  const Usage usage = sum_and_check(values, values);
  EXPECT_GE(usage.bytes_staged, 2 * capacity);
  EXPECT_EQ(usage.most_busy_streams, detail::cuda::stream_count);
}

TEST_F(GpuTraffic, StagesNoPinnedMemoryAndCopiesNoMappedMemory) {
  const std::vector<double> values = small_integers<double>(50'000);
  const std::size_t bytes = values.size() * sizeof(double);
  {
    const PinnedMemory pinned(device, values);
    const Usage usage = sum_and_check(values, values);
    EXPECT_GE(usage.bytes_copied, bytes);
    EXPECT_LT(usage.bytes_staged, few_bytes);
    EXPECT_EQ(
        error_text<ShapeError>([&] { return PinnedMemory(device, std::span(values).last(1)); }),
        "some of these 8 bytes are pinned already");
  }
  {
    const PinnedMemory mapped(device, values, Pinning::zero_copy);
    EXPECT_LT(sum_and_check(values, values).bytes_copied, few_bytes);
  }
  const PinnedMemory half(device, std::span(values).first(25'000), Pinning::zero_copy);
  EXPECT_GE(sum_and_check(values, values).bytes_staged, bytes);
}

TEST_F(GpuTraffic, CombinesProductsWithoutStoringThem) {
  constexpr Index rows = 1000;
  const Buffer x(device, std::vector<double>(rows, 3.0));
  const Buffer w(device, std::vector<double>(8, 2.0));
  const std::array<Index, 2> offsets{0, rows};
  std::vector<double> sums(8);
  (void)gpu->take_usage();
  reduce_segments(device, row_major(x.view(), rows, 1), {offsets},
                  Factors::shared(row_major(w.view(), 1, 8)), Op::sum, row_major(sums, 1, 8));
  EXPECT_EQ(sums, std::vector<double>(8, 6.0 * rows));
  EXPECT_LT(gpu->take_usage().most_bytes_held - gpu->bytes_held(), sizeof(double) * rows * 8 / 4);
}

TEST_F(GpuTraffic, ProvesASumOverSixtyDecadesWithoutLongSums) {
  std::vector<double> values(20'000);
  for (Index i = 0; i < std::ssize(values); ++i) {
    values[i] = std::ldexp(static_cast<double>(i % 13 - 5) / 7, static_cast<int>(i * 37 % 200));
  }
  const Buffer buffer(device, values);
  (void)gpu->take_usage();
  EXPECT_EQ(reduce(device, buffer.view(), Op::sum),
            reduce(detail::reference_device(), values, Op::sum));
  const Usage usage = gpu->take_usage();
  EXPECT_EQ(std::reduce(usage.launches.begin(), usage.launches.end()), 2);
}

TEST_F(GpuTraffic, GivesCublasEveryLayoutInPlace) {
  expect_cublas_takes_every_layout<float>();
  expect_cublas_takes_every_layout<double>();
}

TEST_F(GpuTraffic, KeepsMisalignedMatricesOutOfABatchOfCublas) {
  const Buffer x(device, std::vector{1.0, 2.0, 3.0, 4.0, 5.0});
  Buffer<double> squares(device, x.size());
  std::vector<Product<double>> products;
  for (Index i = 0; i < x.size(); ++i) {
    const auto one = row_major(x.view().subspan(i, 1), 1, 1);
    products.push_back({one, one, row_major(squares.view().subspan(i, 1), 1, 1)});
  }
  (void)device.backend().lu();  // checks cuBLAS
  (void)gpu->take_usage();
  gemm_grouped(device, products, {GemmMode::vendor});
  EXPECT_EQ(squares.to_vector(), (std::vector{1.0, 4.0, 9.0, 16.0, 25.0}));
  const Usage usage = gpu->take_usage();
  EXPECT_EQ(std::reduce(usage.blas_calls.begin(), usage.blas_calls.end()), 1);
  EXPECT_EQ(usage.launches[detail::cuda::Launch(detail::cuda::MultiplyStrips<double>{}).index()],
            1);
}

TEST_F(GpuTraffic, RefusesABufferWhereItCannotBeRead) {
  Buffer<Index> buffer(device, 2);
  const std::array<double, 1> x{};
  std::array<double, 1> out{};
  EXPECT_EQ(error_text<ShapeError>([&] { return reduce(Device::cpu(), buffer.view(), Op::sum); }),
            "the CPU's operands must lie in host memory, not in a GPU's buffer");
  EXPECT_THROW(reduce(device, x, Segments{buffer.view()}, Op::sum, out), ShapeError);
  EXPECT_THROW(KeyPattern(buffer.view(), 1), ShapeError);
  EXPECT_THROW(PinnedMemory(device, buffer.view()), ShapeError);
  EXPECT_THROW(Buffer<double>(device, capacity), DeviceError);
}

TEST(GpuPacking, SharesLargeCopiesAmongThreads) {
  constexpr Index rows = 400'001;
  const std::vector<double> values = small_integers<double>(4 * rows);
  const auto view = strided(values, rows, 3, 4, 1);
  std::vector<double> dense(3 * rows - 1);
  const std::array blocks{detail::cuda::Block(view)};
  pack(blocks, sizeof(double), std::as_writable_bytes(std::span(dense)));
  for (Index i = 1; i < 3 * rows; ++i) {
    ASSERT_EQ(dense[i - 1], view(i / 3, i % 3)) << i;
  }
}

}  // namespace
}  // namespace kinplace::test
