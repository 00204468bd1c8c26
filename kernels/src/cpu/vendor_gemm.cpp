#include "cpu/vendor_gemm.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <cblas.h>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::detail {
namespace {

blasint narrow(Index size) {
  if (!std::in_range<blasint>(size)) {
    throw ShapeError("a size or stride of " + std::to_string(size) +
                     " is too large for OpenBLAS; use the reproducible product");
  }
  return static_cast<blasint>(size);
}

/// The stride of a single row is arbitrary, but BLAS insists that it covers the row.
blasint leading_dimension(MatrixView<const double> view) {
  return narrow(std::max({view.row_stride(), view.cols(), Index{1}}));
}

}  // namespace

void vendor_gemm(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> c) {
  const bool by_rows = b.col_stride() == 1 && (b.rows() <= 1 || b.row_stride() >= b.cols());
  cblas_dgemm(CblasRowMajor, CblasNoTrans, by_rows ? CblasNoTrans : CblasTrans, narrow(c.rows()),
              narrow(c.cols()), narrow(a.cols()), 1.0, a.data(), leading_dimension(a), b.data(),
              leading_dimension(by_rows ? b : transposed(b)), 0.0, c.data(), leading_dimension(c));
}

SerialBlas::SerialBlas() : threads_before_(openblas_get_num_threads()) {
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  // A guard that began inside another's lifetime saw 1, and must not undo that one's restoring.
  if (threads_before_ != 1) {
    openblas_set_num_threads(threads_before_);
  }
}

}  // namespace kinplace::detail
