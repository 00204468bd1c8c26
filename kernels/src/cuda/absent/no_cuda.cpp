#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/errors.hpp>

#include "kernels/gpu_rating.hpp"

namespace kinplace {
namespace {

[[noreturn]] void refuse_cuda() {
  throw DeviceError(
      "Kinplace was built without CUDA; install the CUDA toolkit and configure again with "
      "-DKINPLACE_CUDA=ON, or use the CPU");
}

}  // namespace

detail::GpuRating detail::rate_gpu(int /*ordinal*/) {
  refuse_cuda();
}

std::int64_t detail::gpu_calls(const Device& /*device*/) {
  return 0;
}

Device Device::cuda(int /*ordinal*/) {
  refuse_cuda();
}

}  // namespace kinplace
