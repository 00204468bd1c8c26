// What an LU factorisation asks of a device. These kernels are for speed alone: they use the
// vendor's BLAS, and their last bits and their NaNs differ between devices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

/// The rows of `matrix` that `list` names, which must each be contiguous, or all if it is empty.
template <class T>
struct ChosenRows {
  MatrixView<T> matrix{};
  std::span<const std::int32_t> list{};

  [[nodiscard]] Index count() const { return list.empty() ? matrix.rows() : std::ssize(list); }
  [[nodiscard]] Index row(Index position) const { return list.empty() ? position : list[position]; }
};

/// A callback that chooses the pivot of column `col` across ranks. It gets this panel's best `row`
/// and that row's `values`, and overwrites them with the winning row's. It returns the winning row
/// if that is in this panel, and `col` otherwise.
using PivotSearch = std::function<Index(Index col, Index row, std::span<double> values)>;

/// The steps of LU. Matrices are row- or column-major in device Buffers, and lists are on the host.
/// Sizes fit an int and may be 0. Nothing is checked, and no output may overlap an input.
class LuKernels {
 public:
  LuKernels() = default;
  LuKernels(const LuKernels&) = delete;
  LuKernels& operator=(const LuKernels&) = delete;
  virtual ~LuKernels() = default;

  virtual void copy_rows(const ChosenRows<const double>& from, const ChosenRows<double>& to) = 0;

  /// Computes c = c - a * b.
  virtual void subtract_product(MatrixView<const double> a, MatrixView<const double> b,
                                MatrixView<double> c) = 0;

  /// Does the same, but a GPU returns at once, and lets other calls go first. Those may read a and
  /// b, but must leave c alone until finish_subtracting() has returned.
  virtual void start_subtracting(MatrixView<const double> a, MatrixView<const double> b,
                                 MatrixView<double> c) {
    subtract_product(a, b, c);
  }
  virtual void finish_subtracting() {}

  /// Solves lower * x = b in place. `lower` is column-major, with an implied unit diagonal.
  virtual void solve_lower(MatrixView<const double> lower, MatrixView<double> b) = 0;

  /// Factors a column-major panel, no wider than it is high, in place with partial pivoting. Step j
  /// swaps the whole rows j and pivots[j]. `contest` is empty if no other rank takes part.
  virtual void factor(MatrixView<double> panel, std::span<std::int32_t> pivots,
                      const PivotSearch& contest) = 0;
};

/// One step of a recursive blocked algorithm, unrolled into a loop. Finishing the leaf [first, end)
/// completes the left half [half, end), which then updates the next `reach` rows or columns.
struct HalvingStep {
  Index first;
  Index end;
  Index half;
  Index reach;
};

[[nodiscard]] inline std::vector<HalvingStep> halving_steps(Index size, Index leaf) {
  std::vector<HalvingStep> steps;
  for (Index done = 1, first = 0; first < size; ++done, first += leaf) {
    const Index end = std::min(first + leaf, size);
    const Index span = (done & -done) * leaf;
    steps.push_back({first, end, done * leaf - span, std::min(span, size - end)});
  }
  return steps;
}

/// The blocks of a panel that are updated after a leaf is factored: solve `lower` * x = `upper` in
/// place, and subtract `left` * x from `rest`.
struct PanelUpdate {
  PanelUpdate(MatrixView<double> panel, const HalvingStep& step)
      : lower(panel.block(step.half, step.half, step.end - step.half, step.end - step.half)),
        upper(panel.block(step.half, step.end, lower.rows(), step.reach)),
        left(panel.block(step.end, step.half, panel.rows() - step.end, lower.rows())),
        rest(panel.block(step.end, step.end, left.rows(), step.reach)) {}

  MatrixView<const double> lower;
  MatrixView<double> upper;
  MatrixView<const double> left;
  MatrixView<double> rest;
};

/// Returns whether `b` is column-major, so that BLAS can take it without transposing.
[[nodiscard]] inline bool lies_by_columns(MatrixView<const double> b) {
  return b.row_stride() == 1 && b.col_stride() >= b.rows();
}

}  // namespace kinplace::detail
