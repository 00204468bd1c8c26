#include "operations/exact_rows.hpp"

namespace kinplace::detail {

ExactRows::ExactRows(Op op, Index count, Index width, NumberType type)
    : op_(op),
      type_(type),
      empty_{op != Op::sum && type == NumberType::int64
                 ? std::bit_cast<double>(extreme_value<Index>(op, worst_key))
                 : identity(op)},
      count_(count),
      width_(width),
      cells_(count * width, empty_) {}

LongSum& ExactRows::lengthened(PairSum& cell) {
  if (!is_long(cell)) {
    if (unused_.empty()) {
      unused_.push_back(std::ssize(long_sums_));
      long_sums_.emplace_back();
    }
    LongSum& sum = long_sums_[unused_.back()] = {};
    sum.add(cell.high);
    sum.add(cell.low_term());
    cell = {static_cast<double>(unused_.back()), from_bits(nan_bits)};
    unused_.pop_back();
  }
  return long_sums_[number_of(cell)];
}

void ExactRows::add_row(Index row, const ExactRows& from, Index from_row) {
  for (Index col = 0; col < width_; ++col) {
    const PairSum other = from.cells_[from_row * width_ + col];
    if (is_long(other)) {
      lengthened(cells_[row * width_ + col]).add(from.long_sums_[number_of(other)]);
      continue;
    }
    add(row, col, other.high);
    if (other.low != 0) {
      add(row, col, other.low);
    }
  }
}

void ExactRows::add_arrivals(std::span<const double> terms, std::span<const std::int32_t> rows) {
  for (Index first = 0; first < std::ssize(terms); first += width_ + 1) {
    const Index row = rows[static_cast<Index>(terms[first + width_])];
    for (Index col = 0; col < width_; ++col) {
      add(row, col, terms[first + col]);
    }
  }
}

void ExactRows::add_partials(const Partials& partials, std::span<const std::int32_t> rows) {
  for (Index partial = 0; partial < partials.count(); ++partial) {
    for (Index at = 0; const double term : partials.terms(partial)) {
      add(rows[partial], at++ % width_, term);
    }
  }
}

void ExactRows::clear(Index row) {
  for (Index i = row * width_; i < (row + 1) * width_; ++i) {
    if (is_long(cells_[i])) {
      unused_.push_back(number_of(cells_[i]));
    }
    cells_[i] = empty_;
  }
}

Partials ExactRows::partials() const {
  Partials all(op_, count_, width_);
  for (Index row = 0; row < count_; ++row) {
    for (Index col = 0; col < width_; ++col) {
      const PairSum& cell = cells_[row * width_ + col];
      if (is_long(cell)) {
        all.set(row, col, long_sums_[number_of(cell)]);
        continue;
      }
      all.short_form(row)[col] = cell.high;
      if (op_ == Op::sum) {
        all.short_form(row)[width_ + col] = cell.low_term();
      }
    }
  }
  return all;
}

}  // namespace kinplace::detail
