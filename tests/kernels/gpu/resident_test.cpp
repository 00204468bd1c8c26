// Tests what the runtime's tests of device fields are too small to reach.
#include "kernels/resident.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "kernels/support/gpus.hpp"
#include "kernels/support/watched_gpu.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::test {
namespace {

using detail::cuda::Launch;

detail::ByteRows rows_of(Buffer<double>& buffer, Index width) {
  return {reinterpret_cast<std::byte*>(buffer.view().data()), width * 8, 8};
}

void expect_references_results(const Device& gpu, const std::vector<Index>& offsets, Index width,
                               int binades) {
  std::mt19937_64 random(binades);
  std::vector<double> x(offsets.back() * width);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = i / width % 2 == 1 ? -x[i - width]
                              : std::ldexp(static_cast<double>(random() >> 11),
                                           -static_cast<int>(random() % binades));
  }
  const Segments segments{offsets};
  std::vector<std::int32_t> targets(segments.count());
  std::iota(targets.begin(), targets.end(), 0);
  Buffer on_card(gpu, x);
  Buffer<double> found(gpu, segments.count() * width);
  const auto kept = gpu.backend().resident()->keep_segments(segments, targets);
  for (const Op op : {Op::mean, Op::max}) {
    std::vector<double> expected(found.size());
    reduce(detail::reference_device(), row_major(x, offsets.back(), width), segments, op,
           row_major(expected, segments.count(), width));
    (void)kept->reduce(
        {op, detail::Number::float64, width, rows_of(on_card, width), rows_of(found, width)});
    EXPECT_EQ(found.to_vector(), expected) << width;
  }
}

TEST(GpuResident, ReducesSegmentsOfAnyLengthAndWidth) {
  SKIP_WITHOUT_GPU();
  const Device gpu = Device::cuda();
  // The last segment takes two levels of merges.
  expect_references_results(gpu, {0, 1, 33, 66, 322, 579, 66200}, 1, 900);
  expect_references_results(gpu, {0, 3, 40, 341}, 37, 900);
  expect_references_results(gpu, {0, 9, 20, 31, 341}, 2, 10);
}

TEST(GpuResident, IsRefusedWhicheverOfItsKernelsIsWrong) {
  SKIP_WITHOUT_GPU();
  const std::shared_ptr<WatchedGpu> gpu = watched_gpu(1 << 20);
  const Device device = device_on(gpu);
  for (std::size_t kernel = Launch(detail::cuda::MoveRows{}).index();
       kernel <= Launch(detail::DecodeRows{}).index(); ++kernel) {
    gpu->skip_kernel(kernel);
    EXPECT_THROW((void)device.backend().resident(), DeviceError) << kernel;
  }
  gpu->skip_kernel(std::variant_npos);
  EXPECT_NE(device.backend().resident(), nullptr);
}

}  // namespace
}  // namespace kinplace::test
