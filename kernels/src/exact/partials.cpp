#include "kernels/exact/partials.hpp"

#include <algorithm>
#include <limits>

namespace kinplace::detail {

double identity(Op op) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (op == Op::min) {
    return infinity;
  }
  return op == Op::max ? -infinity : -0.0;
}

double finish(Op op, double combined, Index count) {
  if (op == Op::mean) {
    return canonical(combined / static_cast<double>(count));
  }
  return op == Op::sum && count == 0 ? 0.0 : combined;
}

void finish_row(Op op, MatrixView<double> combined, Index row, Index count) {
  if (op == Op::mean || count == 0) {
    for (Index col = 0; col < combined.cols(); ++col) {
      combined(row, col) = finish(op, combined(row, col), count);
    }
  }
}

Partials::Partials(Op op, Index count, Index width)
    : count_(count),
      width_(width),
      short_rows_(op == Op::min || op == Op::max ? 1 : 2),
      short_forms_(count * short_rows_ * width, identity(op)) {}

std::vector<double> Partials::terms(Index partial) const {
  const auto form = short_forms().subspan(partial * short_rows_ * width_, short_rows_ * width_);
  std::vector<double> all(form.begin(), form.end());
  if (const auto further = further_rows_.find(partial); further != further_rows_.end()) {
    all.insert(all.end(), further->second.begin(), further->second.end());
  }
  return all;
}

void Partials::set(Index partial, Index col, LongSum sum) {
  double term = sum.rounded();
  short_form(partial)[col] = term;
  short_form(partial)[width_ + col] = -0.0;
  if (!sum.is_finite()) {
    return;
  }
  // Peel off the nearest double until nothing is left. A sum beyond the range of a double may yet
  // be cancelled by another partial, so it is stored in pieces of the largest double.
  constexpr double largest = std::numeric_limits<double>::max();
  for (Index row = 0; term != 0; ++row) {
    term = std::clamp(term, -largest, largest);
    if (row < short_rows_) {
      short_form(partial)[row * width_ + col] = term;
    } else {
      std::vector<double>& further = further_rows_[partial];
      further.resize(std::max(std::ssize(further), (row - short_rows_ + 1) * width_), -0.0);
      further[(row - short_rows_) * width_ + col] = term;
    }
    sum.add(-term);
    term = sum.rounded();
  }
}

}  // namespace kinplace::detail
