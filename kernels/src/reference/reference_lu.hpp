#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "kernels/lu_kernels.hpp"

namespace kinplace::detail {

/// The LU kernels as textbook loops.
class ReferenceLu final : public LuKernels {
 public:
  void copy_rows(const ChosenRows<const double>& from, const ChosenRows<double>& to) override {
    for (Index at = 0; at < to.count(); ++at) {
      for (Index col = 0; col < to.matrix.cols(); ++col) {
        to.matrix(to.row(at), col) = from.matrix(from.row(at), col);
      }
    }
  }

  void subtract_product(MatrixView<const double> a, MatrixView<const double> b,
                        MatrixView<double> c) override {
    for (Index row = 0; row < c.rows(); ++row) {
      for (Index k = 0; k < a.cols(); ++k) {
        for (Index col = 0; col < c.cols(); ++col) {
          c(row, col) -= a(row, k) * b(k, col);
        }
      }
    }
  }

  void solve_lower(MatrixView<const double> lower, MatrixView<double> b) override {
    for (Index row = 0; row < b.rows(); ++row) {
      subtract_product(lower.block(row, 0, 1, row), b.block(0, 0, row, b.cols()),
                       b.block(row, 0, 1, b.cols()));
    }
  }

  void factor(MatrixView<double> panel, std::span<std::int32_t> pivots,
              const PivotSearch& contest) override {
    for (Index col = 0; col < panel.cols(); ++col) {
      pivots[col] = static_cast<std::int32_t>(pivot_of(panel, col, contest));
      for (Index each = 0; each < panel.cols(); ++each) {
        std::swap(panel(col, each), panel(pivots[col], each));
      }
      for (Index row = col + 1; row < panel.rows(); ++row) {
        panel(row, col) /= panel(col, col);
      }
      const PanelUpdate update(panel, {col, col + 1, col, panel.cols() - col - 1});
      subtract_product(update.left, update.upper, update.rest);
    }
  }

 private:
  Index pivot_of(MatrixView<double> panel, Index col, const PivotSearch& contest) {
    Index best = col;
    for (Index row = col; row < panel.rows(); ++row) {
      best = std::abs(panel(row, col)) > std::abs(panel(best, col)) ? row : best;
    }
    if (contest) {
      std::vector<double> values(panel.cols());
      const auto as_row = row_major(values, 1, panel.cols());
      copy_rows({panel.block(best, 0, 1, panel.cols())}, {as_row});
      best = contest(col, best, values);
      copy_rows({as_row}, {panel.block(best, 0, 1, panel.cols())});
    }
    return best;
  }
};

}  // namespace kinplace::detail
