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

/// The listed rows of a matrix whose rows are contiguous, or without a list all of any matrix.
template <class T>
struct ChosenRows {
  MatrixView<T> matrix{};
  std::span<const std::int32_t> list{};

  [[nodiscard]] Index count() const { return list.empty() ? matrix.rows() : std::ssize(list); }
  [[nodiscard]] Index row(Index position) const { return list.empty() ? position : list[position]; }
};

/// Lets other ranks compete for the pivot of column `col`. It gets this panel's best `row` and its
/// `values`, and overwrites those with the winner's. It returns the row of this panel that has won,
/// or `col` if none has.
using PivotSearch = std::function<Index(Index col, Index row, std::span<double> values)>;

/// Matrices lie in the device's Buffers, by rows or by columns, and lists in host memory. Sizes fit
/// an int and may be 0. Nothing is checked, and no output overlaps an input.
class LuKernels {
 public:
  LuKernels() = default;
  LuKernels(const LuKernels&) = delete;
  LuKernels& operator=(const LuKernels&) = delete;
  virtual ~LuKernels() = default;

  virtual void copy_rows(const ChosenRows<const double>& from, const ChosenRows<double>& to) = 0;

  /// c = c - a * b.
  virtual void subtract_product(MatrixView<const double> a, MatrixView<const double> b,
                                MatrixView<double> c) = 0;

  /// Solves lower * x = b in place. `lower` lies by columns, and its diagonal counts as ones.
  virtual void solve_lower(MatrixView<const double> lower, MatrixView<double> b) = 0;

  /// Factors a panel in place with partial pivoting. It lies by columns, and is no wider than high.
  /// Step j exchanges the whole rows j and pivots[j]. `contest` may be empty.
  virtual void factor(MatrixView<double> panel, std::span<std::int32_t> pivots,
                      const PivotSearch& contest) = 0;
};

/// One step of recursive halving, as a loop. Once the leaf from `first` up to `end` is done, so is
/// a left half from `half` up to `end`, which then updates the `reach` positions after it.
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

/// What a step of a panel's factorisation does after its leaf: it solves `lower` * x = `upper`, and
/// subtracts `left` * x from `rest`.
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

/// Whether BLAS can take `b` as it is, and not as its transpose.
[[nodiscard]] inline bool lies_by_columns(MatrixView<const double> b) {
  return b.row_stride() == 1 && b.col_stride() >= b.rows();
}

}  // namespace kinplace::detail
