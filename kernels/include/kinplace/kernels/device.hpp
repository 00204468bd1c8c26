// A Device selects the CPU or a GPU. Every kernel takes one as its first argument:
//
//   Device device = use_gpu ? Device::cuda() : Device::cpu(4);  // four threads
//   double sum = reduce(device, values, Op::sum);
#pragma once

#include <memory>
#include <string>

struct CUstream_st;  // NOLINT(readability-identifier-naming): a cudaStream_t points to one

namespace kinplace {

namespace detail {
class Backend;
}

enum class DeviceKind { cpu, cuda };

/// The CPU or GPU that runs kernels. Operands may be in host memory or in a Buffer of this device.
/// Calls are synchronous. Copies of a Device share the hardware, which serves one call at a time.
class Device {
 public:
  /// Returns the CPU, using its best vector instructions. With 0 threads it uses one thread for
  /// every core that the process may run on.
  static Device cpu(int threads = 0);

  /// Returns GPU number `ordinal` (modulo the count of visible GPUs) after testing it against the
  /// CPU. Throws DeviceError with the reason if there is no usable GPU or the test fails.
  static Device cuda(int ordinal = 0);

  /// For the library's own use.
  explicit Device(std::shared_ptr<detail::Backend> backend);

  [[nodiscard]] DeviceKind kind() const;
  /// Returns text for people to read, such as "AVX2, 4 threads" or the name of the GPU.
  [[nodiscard]] std::string description() const;

  /// Makes the calls of this device and its copies follow the caller's work on `stream`, which is a
  /// cudaStream_t, in place of that on the default stream. Set it back to null before you destroy
  /// the stream. The CPU ignores it.
  void set_stream(CUstream_st* stream) const;

  /// For the library's own use.
  [[nodiscard]] detail::Backend& backend() const { return *backend_; }

 private:
  std::shared_ptr<detail::Backend> backend_;
};

}  // namespace kinplace
