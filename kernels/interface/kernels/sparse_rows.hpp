// The product of a sparse matrix with a dense one, on the CPU.
#pragma once

#include <cstdint>
#include <span>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

/// Consecutive sparse rows of one length, which lets the CPU predict where each row ends.
struct SparseBand {
  std::int32_t first_row = 0;  ///< A position in SparseRows::rows.
  std::int32_t row_count = 0;
  std::int32_t first_entry = 0;
  std::int32_t length = 0;
};

template <class T>
struct SparseRows {
  const std::int32_t* rows = nullptr;     ///< The row of the result that each sparse row makes.
  const std::int32_t* columns = nullptr;  ///< The row of x for each entry.
  const T* coefficients = nullptr;
  /// Whether all rows use the same first coefficients. Otherwise there is one for each entry.
  bool is_stencil = false;
};

/// Computes the rows of `y` that are in `bands`. Each element is one chain of fused multiply-adds
/// over the row's entries, from +0.
void multiply_bands(const SparseRows<double>& matrix, std::span<const SparseBand> bands,
                    MatrixView<const double> x, MatrixView<double> y);
void multiply_bands(const SparseRows<float>& matrix, std::span<const SparseBand> bands,
                    MatrixView<const float> x, MatrixView<float> y);

}  // namespace kinplace::detail
