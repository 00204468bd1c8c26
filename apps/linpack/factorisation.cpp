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
    if (part_.device.kind() == DeviceKind::cpu) {
      next->start(ahead);
      update(*current, rest, layout.width(), *next);
    } else {
      // The GPU is still updating the rest while it factors the next panel, and while that travels.
      finish_update();
      update(*current, rest, layout.width(), *next);
      next->start(ahead);
      next->release();
      finish_update();
    }
  }
  current->release();
  next->release();
}

void Factorisation::finish_update() {
  part_.error.attempt([&] { part_.kernels.finish_subtracting(); });
}

void Factorisation::update(Panel& panel, Index left, Index right, Panel& passing) {
  const Layout& layout = part_.layout;
  // The narrow slab comes first, so that the one which a GPU is left with is long enough.
  for (Index width = 0; left < right; left += width) {
    width = (right - left - 1) % layout.slab + 1;
    finish_update();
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
    part_.kernels.start_subtracting(
        lower.block(top, 0, height, step.size()), upper,
        columns.block(rows.before(step.end) + top, 0, height, columns.cols()));
  }
}

}  // namespace kinplace::app::linpack
