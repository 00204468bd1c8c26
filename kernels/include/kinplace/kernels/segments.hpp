// Segments group the rows of a matrix in CSR form, and Factors give each group a matrix to be
// multiplied by. This sums rows 0 and 1 of x, and rows 2 to 4, after multiplying them by w:
//
//   std::vector<Index> offsets{0, 2, 5};
//   reduce_segments(device, x, {.offsets = offsets}, Factors::shared(w), Op::sum, out);
#pragma once

#include <cstdint>
#include <span>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace {

/// Groups of a matrix's rows, such as the children of each family. Segment s holds the positions
/// from offsets[s] up to offsets[s + 1]; it may be empty.
struct Segments {
  /// The first position of each segment, then the end. They start at 0 and never decrease.
  std::span<const Index> offsets{};
  /// The matrix row at each position; rows may repeat. If this is empty, position p is row p.
  std::span<const std::int32_t> rows{};

  [[nodiscard]] Index count() const { return offsets.empty() ? 0 : std::ssize(offsets) - 1; }
  [[nodiscard]] Index positions() const { return offsets.empty() ? 0 : offsets.back(); }
  [[nodiscard]] Index size(Index segment) const { return offsets[segment + 1] - offsets[segment]; }
  [[nodiscard]] Index row(Index position) const { return rows.empty() ? position : rows[position]; }
};

/// The right-hand matrices of a segmented product: one for all segments, or one for each.
class Factors {
 public:
  /// Uses the same matrix for every segment.
  static Factors shared(MatrixView<const double> matrix) { return {matrix, -1}; }

  /// Views `elements` as `count` consecutive row-major matrices, one for each segment. Throws
  /// ShapeError unless there are count * rows * cols elements.
  static Factors each(std::span<const double> elements, Index count, Index rows, Index cols) {
    detail::require_element_count(elements.size(), count, rows, cols);
    return {{{}, elements.data(), rows, cols, cols, 1}, count};
  }

  [[nodiscard]] bool is_shared() const { return count_ < 0; }
  [[nodiscard]] Index count() const { return is_shared() ? 1 : count_; }
  [[nodiscard]] Index rows() const { return first_.rows(); }
  [[nodiscard]] Index cols() const { return first_.cols(); }

  [[nodiscard]] MatrixView<const double> operator[](Index segment) const {
    const double* data = first_.data() + (is_shared() ? 0 : segment * rows() * cols());
    return {{}, data, rows(), cols(), first_.row_stride(), first_.col_stride()};
  }

 private:
  friend Factors transposed(const Factors& factors);

  Factors(MatrixView<const double> first, Index count) : first_(first), count_(count) {}

  MatrixView<const double> first_;
  Index count_;
};

/// Returns a view of the factors with every matrix transposed. Nothing is copied.
[[nodiscard]] inline Factors transposed(const Factors& factors) {
  return {transposed(factors.first_), factors.count_};
}

}  // namespace kinplace
