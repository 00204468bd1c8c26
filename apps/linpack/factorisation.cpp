#include "linpack/factorisation.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::app::linpack {

Factorisation::Factorisation(Part& part)
    : part_(part),
      panels_{Panel(part), Panel(part)},
      exchange_(part),
      upper_(part.device, part.layout.upper_size()) {}

void Factorisation::run() {
  const Layout& layout = part_.layout;
  Panel* current = &panels_.front();
  Panel* next = &panels_.back();
  current->start(layout.step_from(0));
  for (Index first = 0; first < layout.n; first += layout.block, std::swap(current, next)) {
    current->receive();
    exchange_.plan(current->step(), current->pivots());
    const Step ahead = layout.step_from(current->step().end);
    const Index rest = layout.cols.before(ahead.end);
    update(*current, layout.cols.before(ahead.first), rest, *current);
    if (ahead.size() > 0) {
      next->start(ahead);
    }
    update(*current, rest, layout.width(), *next);
  }
  current->release();
  next->release();
}

void Factorisation::update(Panel& panel, Index left, Index right, Panel& passing) {
  const Layout& layout = part_.layout;
  for (; left < right; left += layout.slab) {
    const Index width = std::min(layout.slab, right - left);
    const auto columns = part_.matrix().block(0, left, layout.height(), width);
    const auto upper = strided(upper_.view(), panel.step().size(), width, padded(width), 1);
    exchange_.apply(columns, upper);
    part_.error.attempt([&] { update_slab(panel, columns, upper, passing); });
  }
}

void Factorisation::update_slab(Panel& panel, MatrixView<double> columns, MatrixView<double> upper,
                                Panel& passing) {
  const Axis& rows = part_.layout.rows;
  const Step step = panel.step();
  part_.kernels.solve_lower(panel.top(), upper);
  if (rows.owns(step.first)) {
    part_.kernels.copy_rows(
        {upper}, {columns.block(rows.before(step.first), 0, step.size(), columns.cols())});
  }
  // MPI progresses only when it is called, so the GEMM runs in bands until the broadcast is done.
  const Index band = 6 * rows.block;
  const MatrixView<double> lower = panel.below();
  for (Index top = 0, height = 0; top < lower.rows(); top += height) {
    height = std::min(passing.is_in_transit() ? band : lower.rows(), lower.rows() - top);
    part_.kernels.subtract_product(
        lower.block(top, 0, height, step.size()), upper,
        columns.block(rows.before(step.end) + top, 0, height, columns.cols()));
  }
}

}  // namespace kinplace::app::linpack
