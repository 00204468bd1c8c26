#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/errors.hpp>

kinplace::Device kinplace::Device::cuda(int /*ordinal*/) {
  throw DeviceError(
      "Kinplace was built without CUDA; install the CUDA toolkit and configure again with "
      "-DKINPLACE_CUDA=ON, or use the CPU");
}
