#include <numeric>
#include <span>

#include "linpack/steps.hpp"

namespace kinplace::app::linpack {
namespace {

void solve_upper(MatrixView<const double> upper, std::span<double> b) {
  for (Index row = upper.rows() - 1; row >= 0; --row) {
    const double* after = &upper(row, row) + 1;
    b[row] = (b[row] - std::transform_reduce(b.begin() + row + 1, b.end(), after, 0.0)) /
             upper(row, row);
  }
}

/// Collective over the process row that owns `step`. Solves for its unknowns into `found`, which is
/// valid on the rank that holds the diagonal block.
void solve_step(Part& part, Step step, std::span<const double> x, std::span<double> found) {
  const Layout& layout = part.layout;
  const Index left = layout.cols.before(step.end);
  const Index known = layout.width() - left;
  part.error.attempt([&] {
    gemm(part.device, -1,
         part.matrix().block(layout.rows.before(step.first), left, step.size(), known),
         row_major(x.subspan(left), known, 1), 0, row_major(found, step.size(), 1),
         {GemmMode::vendor});
  });
  part.grid.row.add_up(found);
  if (layout.cols.owns(step.first)) {
    part.error.attempt([&] { part.fetch_corner(step); });
    const std::span block(part.corner.on_host(), step.size() * step.size());
    solve_upper(row_major(block, step.size(), step.size()), found);
  }
}

}  // namespace

std::vector<double> substitute_back(Part& part) {
  const Layout& layout = part.layout;
  std::vector<double> x(layout.width(), -1);
  for (Index first = (layout.n - 1) / layout.block * layout.block; first >= 0;
       first -= layout.block) {
    const Step step = layout.step_from(first);
    std::vector<double> found(step.size());
    if (layout.rows.owns(first)) {
      solve_step(part, step, x, found);
    }
    if (layout.cols.owns(first)) {
      part.grid.column.broadcast_bytes(std::as_writable_bytes(std::span(found)),
                                       layout.rows.owner(first));
      std::ranges::copy(found, x.begin() + layout.cols.before(first));
    }
  }
  return x;
}

}  // namespace kinplace::app::linpack
