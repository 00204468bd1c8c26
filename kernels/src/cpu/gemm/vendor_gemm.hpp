#pragma once

#include <kinplace/kernels/gemm.hpp>

namespace kinplace::detail {

/// Computes a product with OpenBLAS. Returns false, with nothing written, if it is empty or BLAS
/// cannot express its sizes or strides.
template <class T>
[[nodiscard]] bool vendor_gemm(const Product<T>& product);

/// Holds OpenBLAS to one thread for its lifetime, since our own threads make the calls. The
/// thread that shares out the work needs one, as the setting may be global, and so does each thread
/// that calls OpenBLAS, as it may be per thread.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();

 private:
  int threads_before_;
};

}  // namespace kinplace::detail
