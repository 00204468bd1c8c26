// Tests what happens when a GPU is missing, wrong, too small or failing.
#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "cuda/host/gpu_backend.hpp"
#include "cuda/host/loader.hpp"
#include "kernels/support/error_text.hpp"
#include "kernels/support/gpus.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"
#include "kernels/support/watched_gpu.hpp"

namespace kinplace::test {
namespace {

using detail::cuda::checked_device;
using detail::cuda::Libraries;

/// Any library that loads will do, since only the module uses the driver.
constexpr const char* present_driver = "libc.so.6";

/// Returns the part of the error message that a summary shows, and expects advice to follow it.
template <class Call>
std::string short_cause(Call call) {
  const std::string text = error_text<DeviceError>(call);
  EXPECT_TRUE(text.ends_with("use the CPU")) << text;
  return text.substr(0, text.find(';'));
}

std::string refusal(const Libraries& libraries) {
  return short_cause([&] { return detail::cuda::open_gpu(0, libraries); });
}

TEST(GpuLoading, NamesWhatIsMissing) {
  EXPECT_EQ(refusal({.driver = "libabsent.so", .modules = {"absent.so"}}),
            "no NVIDIA driver was found");
  EXPECT_EQ(refusal({.driver = present_driver, .modules = {"absent.so"}}),
            "Kinplace's CUDA module was not found");
  EXPECT_EQ(refusal({.driver = present_driver, .modules = {"absent.so", "/"}}),
            "Kinplace's CUDA module could not be loaded");
}

TEST(GpuLoading, PassesOnTheModulesOwnError) {
  Libraries libraries = detail::cuda::default_libraries();
  if (error_text<DeviceError>([] { return detail::cuda::open_gpu(0); }) == nothing_thrown) {
    GTEST_SKIP() << "this host has a GPU";
  }
  libraries.driver = present_driver;
  const std::string cause = refusal(libraries);
  EXPECT_TRUE(cause.starts_with("CUDA could not find a GPU: ")) << cause;
}

class FaultyGpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    gpu = watched_gpu(256 << 10);
  }

  std::shared_ptr<WatchedGpu> gpu;
};

template <class Job>
std::size_t index_of() {
  return detail::cuda::Launch(Job{}).index();
}

TEST_F(FaultyGpu, IsRefusedWhicheverKernelIsWrong) {
  gpu->deny_tensor_cores();
  // The kernels from CopyRows on serve LINPACK, whose residual checks them, or resident data.
  for (std::size_t kernel = 0; kernel < index_of<detail::cuda::CopyRows>(); ++kernel) {
    gpu->skip_kernel(kernel);
    const auto use = [&] {
      const std::array one{1.0};
      std::array<double, 1> out{};
      gemm(checked_device(gpu), row_major(one, 1, 1), row_major(one, 1, 1), row_major(out, 1, 1),
           {GemmMode::vendor});
    };
    if (kernel != index_of<detail::cuda::MultiplyTensorTiles>()) {
      EXPECT_NE(short_cause(use).find("failed its self-check"), std::string::npos) << kernel;
    }
  }
}

TEST_F(FaultyGpu, WorksWithoutTensorCoresThatGiveOtherBits) {
  const std::string name = gpu->card().name;
  const bool has_them = gpu->card().has_tensor_cores;
  EXPECT_EQ(checked_device(gpu).description(), name);
  EXPECT_EQ(gpu->take_usage().launches[index_of<detail::cuda::MultiplyTiles<double>>()] == 0,
            has_them);
  gpu->skip_kernel(index_of<detail::cuda::MultiplyTensorTiles>());
  EXPECT_EQ(checked_device(gpu).description(), has_them ? name + " without tensor cores" : name);
}

TEST_F(FaultyGpu, RefusesOnlyVendorProductsWhicheverCublasCallIsWrong) {
  const Device device = checked_device(gpu);
  const std::array three{3.0};
  std::array<double, 1> out{};
  const auto square = [&](GemmMode mode) {
    gemm(device, row_major(three, 1, 1), row_major(three, 1, 1), row_major(out, 1, 1), {mode});
  };
  const std::size_t products = detail::cuda::BlasCall(detail::cuda::BlasSolve{}).index();
  for (std::size_t call = 0; call < products; ++call) {
    gpu->skip_blas_call(call);
    EXPECT_EQ(short_cause([&] { square(GemmMode::vendor); }),
              "cuBLAS failed its self-check on " + device.description());
  }
  square(GemmMode::reproducible);
  EXPECT_EQ(out[0], 9.0);
}

TEST_F(FaultyGpu, ReportsAFailureOfAnyCallAndKeepsNoMemory) {
  const Device device = checked_device(gpu);
  const Sample sample(
      {.sizes = {9, 3}, .values = Values::cancelling, .times = Times::each, .factor_cols = 2});
  const detail::SegmentRows rows = sample.rows();
  Matrix out(2, 2);
  for (const GemmMode mode : {GemmMode::vendor, GemmMode::reproducible}) {
    int calls = 0;
    for (std::string outcome; outcome != nothing_thrown; ++calls) {
      gpu->fail_after(calls);
      outcome = error_text<DeviceError>([&] {
        reduce_segments(device, rows.x, rows.segments, *rows.times, Op::sum, out.view(), {mode});
      });
      ASSERT_EQ(gpu->bytes_held(), 0U) << "after " << calls << " calls";
      ASSERT_EQ(gpu->busy_streams(), 0) << "after " << calls << " calls";
    }
    EXPECT_GT(calls, 10);
  }
  EXPECT_TRUE(same_bits(
      out, oracle::reduce_segments(oracle::position_rows(rows), rows.segments.offsets, Op::sum)));
}

TEST_F(FaultyGpu, RefusesARowThatIsLargerThanItsMemory) {
  const Device device = checked_device(gpu);
  const std::vector<double> ones(40'000, 1.0);
  const auto row = row_major(ones, 1, std::ssize(ones));
  Matrix out(1, 1);
  EXPECT_EQ(short_cause([&] { gemm(device, row, transposed(row), out.view()); }),
            "the GPU has too little free memory for one row, which takes 640008 bytes");
}

}  // namespace
}  // namespace kinplace::test
