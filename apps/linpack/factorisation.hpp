#pragma once

#include <array>

#include "linpack/panel.hpp"
#include "linpack/row_exchange.hpp"

namespace kinplace::app::linpack {

/// Right-looking blocked LU factorisation with partial pivoting, on a 2D block-cyclic matrix, as in
/// HPL. In each step, one process column factors a panel and broadcasts it along the process rows.
/// All ranks then swap the pivot rows, solve for a block row of U, and update the trailing matrix
/// with GEMM. The next panel's columns are updated first (a look-ahead of one), so that it is
/// factored and broadcast while the rest is updated. It takes about 2n³/3 operations.
class Factorisation {
 public:
  /// Allocates all the memory that run() needs.
  explicit Factorisation(Part& part);

  /// Collective. Leaves U on and above the diagonal, and in column n the solution of L y = P b.
  void run();

 private:
  /// Applies `panel` to local columns [left, right), while progressing the broadcast of `passing`.
  /// A GPU goes on with the last product until finish_update().
  void update(Panel& panel, Index left, Index right, Panel& passing);
  void update_slab(Panel& panel, MatrixView<double> columns, MatrixView<double> upper,
                   Panel& passing);
  void finish_update();

  Part& part_;
  std::array<Panel, 2> panels_;
  RowExchange exchange_;
  /// The current step's block row of U.
  Buffer<double> upper_;
};

}  // namespace kinplace::app::linpack
