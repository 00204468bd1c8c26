// Highway compiles this file once for each instruction set, so that multiply-adds are instructions.
#include <cmath>
#include <limits>

#include "kernels/exact/doubles.hpp"
#include "kernels/sparse_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_sparse.cpp"
#include <hwy/foreach_target.h>
// Highway requires this header to come after foreach_target.h.
#include "cpu/common/simd_fma.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

template <class T>
struct SparseRow {
  const std::int32_t* columns;
  const T* coefficients;
  int length;

  [[nodiscard]] HWY_INLINE T times(const T* x, Index stride) const {
    T sum = 0;
    for (int k = 0; k < length; ++k) {
      sum = std::fma(coefficients[k], x[columns[k] * stride], sum);
    }
    return HWY_UNLIKELY(std::isnan(sum)) ? canonical(sum) : sum;
  }

  /// Computes one vector of adjacent columns.
  HWY_INLINE void times(const T* x, Index stride, T* out) const {
    const hn::ScalableTag<T> tag;
    auto sum = hn::Zero(tag);
    for (int k = 0; k < length; ++k) {
      sum = fused_multiply_add(hn::Set(tag, coefficients[k]),
                               hn::LoadU(tag, x + columns[k] * stride), sum);
    }
    const auto nan = hn::Set(tag, canonical(std::numeric_limits<T>::quiet_NaN()));
    hn::StoreU(hn::IfThenElse(hn::Eq(sum, sum), sum, nan), tag, out);
  }
};

/// Calls compute(row, result_row) for each row of the bands.
template <class T, class Compute>
HWY_INLINE void for_each_sparse_row(const SparseRows<T>& matrix, std::span<const SparseBand> bands,
                                    const Compute& compute) {
  for (const SparseBand band : bands) {
    const int step = matrix.is_stencil ? 0 : band.length;
    SparseRow<T> row{matrix.columns + band.first_entry,
                     matrix.coefficients + (matrix.is_stencil ? 0 : band.first_entry), band.length};
    for (const std::int32_t result_row : std::span(matrix.rows + band.first_row, band.row_count)) {
      compute(row, result_row);
      row.columns += band.length;
      row.coefficients += step;
    }
  }
}

template <class T>
void multiply_sparse(const SparseRows<T>& matrix, std::span<const SparseBand> bands,
                     MatrixView<const T> x, MatrixView<T> y) {
  if (x.cols() == 1 && x.row_stride() == 1) {
    for_each_sparse_row(matrix, bands, [&](const SparseRow<T>& row, Index result_row) HWY_ATTR {
      y(result_row, 0) = row.times(x.data(), 1);
    });
    return;
  }
  constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<T>());
  const Index vector_cols = x.col_stride() == 1 && y.col_stride() == 1 ? x.cols() : 0;
  for_each_sparse_row(matrix, bands, [&](const SparseRow<T>& row, Index result_row) HWY_ATTR {
    Index col = 0;
    for (; col + lanes <= vector_cols; col += lanes) {
      row.times(x.data() + col, x.row_stride(), &y(result_row, col));
    }
    for (; col < x.cols(); ++col) {
      y(result_row, col) = row.times(x.data() + col * x.col_stride(), x.row_stride());
    }
  });
}

void multiply_doubles(const SparseRows<double>& matrix, std::span<const SparseBand> bands,
                      MatrixView<const double> x, MatrixView<double> y) {
  multiply_sparse(matrix, bands, x, y);
}

void multiply_floats(const SparseRows<float>& matrix, std::span<const SparseBand> bands,
                     MatrixView<const float> x, MatrixView<float> y) {
  multiply_sparse(matrix, bands, x, y);
}

}  // namespace
}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(multiply_doubles);
HWY_EXPORT(multiply_floats);

void multiply_bands(const SparseRows<double>& matrix, std::span<const SparseBand> bands,
                    MatrixView<const double> x, MatrixView<double> y) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(matrix, bands, x, y);
}

void multiply_bands(const SparseRows<float>& matrix, std::span<const SparseBand> bands,
                    MatrixView<const float> x, MatrixView<float> y) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(matrix, bands, x, y);
}

}  // namespace kinplace::detail
#endif
