#pragma once

#include <array>

#include "linpack/panel.hpp"
#include "linpack/row_exchange.hpp"

namespace kinplace::app::linpack {

/// Right-looking LU with a look-ahead of one panel: the next panel's columns are updated first, so
/// that it is factored, and travels, while the ranks update the rest.
class Factorisation {
 public:
  /// Takes all the memory that it needs.
  explicit Factorisation(Part& part);

  /// Collective. Leaves U on and above the diagonal, and in column n the solution of L y = P b.
  void run();

 private:
  /// The rank's columns from `left` up to `right`. `passing` is kept moving meanwhile.
  void update(Panel& panel, Index left, Index right, Panel& passing);
  void update_slab(Panel& panel, MatrixView<double> columns, MatrixView<double> upper,
                   Panel& passing);

  Part& part_;
  std::array<Panel, 2> panels_;
  RowExchange exchange_;
  /// The step's rows of U.
  Buffer<double> upper_;
};

}  // namespace kinplace::app::linpack
