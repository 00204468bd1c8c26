// Watches this rank's nonblocking messages through MPI's profiling interface.
#pragma once

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::test {

/// Returns the bytes that this rank has sent since the last call.
Index take_bytes_sent();

/// While this lives, MPI says that it is CUDA-aware, and takes messages in the memory of `gpu`.
class CudaAwareMpi {
 public:
  explicit CudaAwareMpi(const Device& gpu);
  CudaAwareMpi(const CudaAwareMpi&) = delete;
  CudaAwareMpi& operator=(const CudaAwareMpi&) = delete;
  ~CudaAwareMpi();

  /// Returns how many of this rank's messages lay in the GPU's memory.
  [[nodiscard]] static Index messages_on_gpu();
};

}  // namespace kinplace::test
