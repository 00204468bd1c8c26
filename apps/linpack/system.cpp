#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "linpack/steps.hpp"

namespace kinplace::app::linpack {
namespace {

/// Fills `values` with the leading local elements of a row.
void generate_row(const Layout& layout, Index local_row, std::span<double> values) {
  const Index row = layout.rows.global(local_row);
  for (Index left = 0; left < std::ssize(values); left += layout.block) {
    const Index first = layout.cols.global(left);
    const Index count = std::min(layout.block, std::ssize(values) - left);
    for (Index i = 0; i < count; ++i) {
      values[left + i] = system_element(row, first + i);
    }
  }
}

/// Collective. Returns the maximum norm. A NaN counts as infinite, since MPI_MAX may lose it.
double maximum_norm(const Grid& grid, std::span<const double> values) {
  double norm = 0;
  for (const double value : values) {
    norm = std::isnan(value) ? std::numeric_limits<double>::infinity()
                             : std::max(norm, std::abs(value));
  }
  return grid.all.combine(norm, MPI_MAX);
}

}  // namespace

void generate(Part& part) {
  constexpr Index batch_elements = 1 << 18;
  const Layout& layout = part.layout;
  const Index stride = padded(layout.width());
  const Index batch = std::clamp<Index>(layout.height(), 1, batch_elements / stride + 1);
  std::vector<double> rows(batch * stride);
  for (Index top = 0; top < layout.height(); top += batch) {
    const Index count = std::min(batch, layout.height() - top);
    for (Index row = 0; row < count; ++row) {
      generate_row(layout, top + row, std::span(rows).subspan(row * stride, layout.width()));
    }
    part.elements.copy_from(std::span(rows).first(count * stride), top * stride);
  }
}

double scaled_residual(const Grid& grid, std::span<const double> x) {
  const Layout& layout = grid.layout;
  const Index unknowns = layout.cols.before(layout.n);
  std::vector<double> values(layout.width());
  std::vector<double> residuals(layout.height());
  std::vector<double> magnitudes(layout.height());
  std::vector<double> right_side(layout.height());
  for (Index row = 0; row < layout.height(); ++row) {
    generate_row(layout, row, values);
    double misfit = 0;
    double magnitude = 0;
    for (Index col = 0; col < layout.width(); ++col) {
      misfit += values[col] * x[col];
      magnitude += col < unknowns ? std::abs(values[col]) : 0;
    }
    residuals[row] = misfit;
    magnitudes[row] = magnitude;
    right_side[row] = system_element(layout.rows.global(row), layout.n);
  }
  grid.row.add_up(residuals);
  grid.row.add_up(magnitudes);

  const double r = maximum_norm(grid, residuals);
  const double a = maximum_norm(grid, magnitudes);
  const double b = maximum_norm(grid, right_side);
  const double scale = a * maximum_norm(grid, x.first(unknowns)) + b;
  return r / (0x1p-53 * scale * static_cast<double>(layout.n));
}

}  // namespace kinplace::app::linpack
