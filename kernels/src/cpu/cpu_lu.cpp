#include "cpu/cpu_lu.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <cblas.h>

#include "cpu/common/buffer.hpp"
#include "cpu/gemm/vendor_gemm.hpp"

namespace kinplace::detail {
namespace {

/// The number of columns eliminated one by one. That many columns of a tall panel stay in L2.
constexpr Index panel_leaf = 8;
/// The most rows in a triangular solve by OpenBLAS, which solves far slower than it multiplies.
constexpr Index solve_leaf = 16;
/// The number of right-hand sides that stay in the cache together through all steps of a solve.
constexpr Index solve_cols = 192;

void subtract_serially(MatrixView<const double> a, MatrixView<const double> b,
                       MatrixView<double> c) {
  (void)vendor_gemm<double>({a, b, c, -1, 1});  // it declines only empty products here
}

void solve_leaf_rows(MatrixView<const double> lower, MatrixView<double> b) {
  if (lies_by_columns(b)) {
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, b.rows(), b.cols(),
                1, lower.data(), lower.col_stride(), b.data(), b.col_stride());
  } else {
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasUnit, b.cols(), b.rows(), 1,
                lower.data(), lower.col_stride(), b.data(), b.row_stride());
  }
}

void solve_serially(MatrixView<const double> lower, MatrixView<double> b) {
  const SerialBlas serial;
  for (const auto& [first, end, half, reach] : halving_steps(b.rows(), solve_leaf)) {
    solve_leaf_rows(lower.block(first, first, end - first, end - first),
                    b.block(first, 0, end - first, b.cols()));
    subtract_serially(lower.block(end, half, reach, end - half),
                      b.block(half, 0, end - half, b.cols()), b.block(end, 0, reach, b.cols()));
  }
}

/// Returns the pivot row of `col`. If another rank wins, its values are copied into that row.
Index choose_pivot(MatrixView<double> panel, Index col, const PivotSearch& contest) {
  const Index height = panel.rows() - col;
  const auto best = static_cast<Index>(cblas_idamax(height, &panel(col, col), 1));
  Index row = col + std::min(best, height - 1);
  if (contest) {
    std::vector<double> values(panel.cols());
    cblas_dcopy(panel.cols(), &panel(row, 0), panel.col_stride(), values.data(), 1);
    row = contest(col, row, values);
    cblas_dcopy(panel.cols(), values.data(), 1, &panel(row, 0), panel.col_stride());
  }
  return row;
}

/// Swaps in the pivot row and eliminates column `col`, updating only the columns before `end`.
void eliminate(MatrixView<double> panel, Index col, Index pivot, Index end) {
  const Index stride = panel.col_stride();
  if (pivot != col) {
    cblas_dswap(panel.cols(), &panel(col, 0), stride, &panel(pivot, 0), stride);
  }
  const Index below = panel.rows() - col - 1;
  double* multipliers = &panel(col, col) + 1;
  cblas_dscal(below, 1 / panel(col, col), multipliers, 1);
  for (Index later = col + 1; later < end; ++later) {
    cblas_daxpy(below, -panel(col, later), multipliers, 1, &panel(col + 1, later), 1);
  }
}

class CpuLu final : public LuKernels {
 public:
  CpuLu(Workers workers, const SimdGemm<double>& simd)
      : workers_(std::move(workers)), simd_(simd) {}

  void copy_rows(const ChosenRows<const double>& from, const ChosenRows<double>& to) override {
    const Index cols = to.matrix.cols();
    constexpr double cost_of_element = 32;
    in_parts(to.count(), cost_of_element * cols, [&](Index top, Index height) {
      if (from.list.empty() && to.list.empty()) {
        copy_block(from.matrix.block(top, 0, height, cols), to.matrix.block(top, 0, height, cols));
        return;
      }
      for (Index at = top; at < top + height; ++at) {
        std::copy_n(&from.matrix(from.row(at), 0), cols, &to.matrix(to.row(at), 0));
      }
    });
  }

  void subtract_product(MatrixView<const double> a, MatrixView<const double> b,
                        MatrixView<double> c) override {
    if (c.cols() > c.rows()) {
      a = transposed(std::exchange(b, transposed(a)));
      c = transposed(c);
    }
    const SerialBlas serial;
    in_parts(c.rows(), 1.0 * c.cols() * a.cols(), [&](Index top, Index height) {
      subtract_serially(a.block(top, 0, height, a.cols()), b, c.block(top, 0, height, c.cols()));
    });
  }

  void solve_lower(MatrixView<const double> lower, MatrixView<double> b) override {
    const SerialBlas serial;
    in_parts(b.cols(), 1.0 * b.rows() * b.rows(), [&](Index first, Index count) {
      for (Index left = first; left < first + count; left += solve_cols) {
        const Index width = std::min(solve_cols, first + count - left);
        solve_serially(lower, b.block(0, left, b.rows(), width));
      }
    });
  }

  void factor(MatrixView<double> panel, std::span<std::int32_t> pivots,
              const PivotSearch& contest) override {
    const SerialBlas serial;
    for (const HalvingStep& step : halving_steps(panel.cols(), panel_leaf)) {
      for (Index col = step.first; col < step.end; ++col) {
        pivots[col] = static_cast<std::int32_t>(choose_pivot(panel, col, contest));
        eliminate(panel, col, pivots[col], step.end);
      }
      const PanelUpdate update(panel, step);
      solve_lower(update.lower, update.upper);
      subtract_product(update.left, update.upper, update.rest);
    }
  }

 private:
  /// Splits `size` items among as many threads as pay off, and calls work(first, count) on each
  /// part. `cost` is the multiply-adds for one item. If there is no work, nothing is called.
  void in_parts(Index size, double cost, const std::function<void(Index, Index)>& work) const {
    constexpr double least_cost = 1 << 19;
    if (size == 0 || cost == 0) {
      return;
    }
    const double parts = std::clamp<double>(cost * size / least_cost, 1, workers_.count());
    const Index part = round_up(divide_up(size, static_cast<Index>(parts)), 8);
    workers_.share(divide_up(size, part), [&](int /*thread*/, WorkQueue& queue) {
      while (const auto item = queue.take()) {
        work(*item * part, std::min(part, size - *item * part));
      }
    });
  }

  void copy_block(MatrixView<const double> from, MatrixView<double> to) const {
    if (to.col_stride() == 1) {
      simd_.copy(from, to.data(), to.row_stride());
    } else {
      simd_.copy(transposed(from), to.data(), to.col_stride());
    }
  }

  Workers workers_;
  SimdGemm<double> simd_;
};

}  // namespace

std::unique_ptr<LuKernels> cpu_lu(const Workers& workers, const SimdGemm<double>& simd) {
  return std::make_unique<CpuLu>(workers, simd);
}

}  // namespace kinplace::detail
