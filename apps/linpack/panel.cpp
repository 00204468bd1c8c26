#include "linpack/panel.hpp"

#include <numeric>

#include "linpack/pivot_reduction.hpp"

namespace kinplace::app::linpack {

Panel::Panel(Part& part)
    : part_(part), memory_(part.device, part.layout.panel_size(), part.layout.cols.count > 1) {}

void Panel::start(Step step) {
  release();
  if (step.size() == 0) {
    return;
  }
  const Layout& layout = part_.layout;
  step_ = step;
  height_ = step.size() + layout.height() - layout.rows.before(step.end);
  pivots_.resize(step.size());
  if (layout.cols.owns(step.first)) {
    load();
    if (layout.rows.count == 1) {
      factor_alone();
    } else {
      factor_together();
    }
    part_.error.attempt([&] {
      // Only U is stored back. L is not needed again once it is applied to the right-hand side.
      if (layout.rows.owns(step.first)) {
        part_.kernels.copy_rows({top()}, {part_.diagonal_block(step)});
      }
      memory_.to_host(0, size());
    });
  }
  start_broadcast();
}

void Panel::receive() {
  if (!part_.layout.cols.owns(step_.first)) {
    messages_.wait();
    part_.error.attempt([&] { memory_.to_device(0, size()); });
  }
}

void Panel::load() {
  const Layout& layout = part_.layout;
  const Index left = layout.cols.before(step_.first);
  const auto copy_last_rows = [&](MatrixView<double> to) {
    const Index first = layout.height() - to.rows();
    part_.kernels.copy_rows({part_.matrix().block(first, left, to.rows(), to.cols())}, {to});
  };
  const bool has_diagonal = layout.rows.owns(step_.first);
  part_.error.attempt([&] { copy_last_rows(has_diagonal ? all() : below()); });
  if (layout.rows.count == 1) {
    return;
  }
  const Index count = step_.size() * step_.size();
  if (has_diagonal) {
    part_.error.attempt([&] { part_.fetch_corner(step_); });
  }
  part_.grid.column.broadcast_bytes(
      std::as_writable_bytes(std::span(part_.corner.on_host(), count)),
      layout.rows.owner(step_.first));
  if (!has_diagonal) {
    part_.error.attempt([&] {
      part_.corner.to_device(0, count);
      part_.kernels.copy_rows({part_.corner_of(step_)}, {top()});
    });
  }
}

void Panel::factor_alone() {
  std::iota(pivots_.begin(), pivots_.end(), 0);
  part_.error.attempt([&] { part_.kernels.factor(all(), pivots_, {}); });
  for (std::int32_t& pivot : pivots_) {
    pivot += static_cast<std::int32_t>(step_.first);
  }
}

// Every rank factors its own copy of the diagonal block, so a column needs only one reduction.
void Panel::factor_together() {
  const Axis& rows = part_.layout.rows;
  const Index shift = rows.before(step_.end) - step_.size();
  PivotReduction reduction(part_.grid.column, step_.size());
  Index decided = 0;
  const auto search = [&](Index col, Index row, std::span<double> values) {
    const Index own = row < step_.size() ? step_.first + row : rows.global(row + shift);
    const Index winner = reduction.choose_pivot(col, own, values);
    pivots_[decided++] = static_cast<std::int32_t>(winner);
    if (winner < step_.end) {
      return winner - step_.first;
    }
    return rows.owns(winner) ? rows.before(winner) - shift : col;
  };
  std::vector<std::int32_t> within_panel(step_.size());
  part_.error.attempt([&] { part_.kernels.factor(all(), within_panel, search); });
  while (decided < step_.size()) {  // only after an error
    search(decided, decided, {});
  }
}

void Panel::start_broadcast() {
  if (part_.layout.cols.count == 1) {
    return;
  }
  const Communicator& row = part_.grid.row;
  const int root = part_.layout.cols.owner(step_.first);
  row.start_broadcast(std::as_writable_bytes(std::span(pivots_)), root, messages_);
  row.start_broadcast(std::as_writable_bytes(std::span(memory_.on_host(), size())), root,
                      messages_);
}

}  // namespace kinplace::app::linpack
