#pragma once

#include <bit>
#include <deque>
#include <vector>

#include "kernels/exact/pair_sum.hpp"
#include "kernels/exact/partials.hpp"
#include "operations/numbers.hpp"

namespace kinplace::detail {

/// A matrix of exact accumulators, which take values or other rows. A sum is a pair of doubles for
/// as long as that is exact, and then switches to a LongSum. Values of every NumberType are held
/// and sent as doubles, called terms: a float is widened, an integer is split in two for a sum, and
/// for a minimum or maximum a term holds the integer's bits.
class ExactRows {
 public:
  /// `op` is sum, min or max.
  ExactRows(Op op, Index count, Index width, NumberType type = NumberType::float64);

  [[nodiscard]] Op op() const { return op_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] NumberType type() const { return type_; }

  /// Adds a term, such as one from partials().
  void add(Index row, Index col, double value) {
    PairSum& cell = cells_[row * width_ + col];
    if (op_ != Op::sum) {
      cell.high = extreme(cell.high, value);
    } else if (PairSum sum = cell; sum.add(value)) {
      cell = sum;
    } else {
      lengthened(cell).add(value);
    }
  }
  void add_row(Index row, const ExactRows& from, Index from_row);
  /// Adds a row of a field in host memory, which has this object's type.
  void add_row(Index row, const ConstNumberField& from, Index from_row) {
    from.visit([&](auto values) {
      for (Index col = 0; col < width_; ++col) {
        add_value(row, col, values(from_row, col));
      }
    });
  }
  /// Adds the terms that PartialsInTransit has received. Arrival i goes to the row rows[i].
  void add_arrivals(std::span<const double> terms, std::span<const std::int32_t> rows);
  /// Adds partial i to the row rows[i].
  void add_partials(const Partials& partials, std::span<const std::int32_t> rows);
  void clear(Index row);

  [[nodiscard]] double rounded(Index row, Index col) const {
    const PairSum& cell = cells_[row * width_ + col];
    return is_long(cell) ? long_sums_[number_of(cell)].rounded() : canonical(cell.rounded());
  }

  /// Writes the results of `row` to a field in host memory. Throws OverflowError.
  void round_into(const NumberField& out, Index out_row, Index row) const {
    out.visit([&]<class T>(MatrixView<T> results) {
      for (Index col = 0; col < width_; ++col) {
        results(out_row, col) = result<T>(cells_[row * width_ + col]);
      }
    });
  }

  [[nodiscard]] Partials partials() const;

 private:
  template <class T>
  void add_value(Index row, Index col, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      add(row, col, value);
    } else if (op_ != Op::sum) {
      add(row, col, std::bit_cast<double>(value));
    } else {
      for (const double half : halves_of(value)) {
        add(row, col, half);
      }
    }
  }

  [[nodiscard]] double extreme(double a, double b) const {
    if (type_ == NumberType::int64) {
      return (std::bit_cast<Index>(a) < std::bit_cast<Index>(b)) == (op_ == Op::min) ? a : b;
    }
    return op_ == Op::min ? lesser(a, b) : greater(a, b);
  }

  template <class T>
  [[nodiscard]] T result(const PairSum& cell) const {
    if (op_ != Op::sum) {
      return std::is_integral_v<T> ? static_cast<T>(std::bit_cast<Index>(cell.high))
                                   : static_cast<T>(cell.high);
    }
    return is_long(cell) ? rounded_to<T>(long_sums_[number_of(cell)]) : rounded_to<T>(cell);
  }

  // A cell that has switched holds its LongSum's index in `high`, and NaN in `low`, so add() fails.
  [[nodiscard]] static bool is_long(const PairSum& cell) { return is_nan(cell.low); }
  [[nodiscard]] static Index number_of(const PairSum& cell) {
    return static_cast<Index>(cell.high);
  }
  LongSum& lengthened(PairSum& cell);

  Op op_;
  NumberType type_;
  PairSum empty_;
  Index count_;
  Index width_;
  std::vector<PairSum> cells_;
  std::deque<LongSum> long_sums_;
  std::vector<Index> unused_;
};

}  // namespace kinplace::detail
