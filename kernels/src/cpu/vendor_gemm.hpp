#pragma once

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

/// c = a * b by OpenBLAS. The rows of `a` and `c` are contiguous.
void vendor_gemm(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c);

/// Holds OpenBLAS to one thread for its lifetime, since our own threads make the calls.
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
