#pragma once

#include <algorithm>

#include "cpu/common/buffer.hpp"
#include "cpu/fold/tallies.hpp"

namespace kinplace::detail {

/// Serves one thread a column of a Fold as runs, copied only where it is not contiguous. The
/// positions of a whole matrix are the indices of its elements.
template <class T>
class Terms {
 public:
  static constexpr Index most_copied = 2048;

  explicit Terms(const Fold<T>& job) : job_(job) {}

  /// The first of the positions from `begin` up to `end`: unless the matrix is whole, at least
  /// `most_copied` of them. The run lasts until the next call.
  [[nodiscard]] Run<T> fetch(Index col, Index begin, Index end) {
    const bool is_dot = job_.op == FoldOp::dot;
    const Index in_place = std::min(contiguous(job_.x, begin, end),
                                    is_dot ? contiguous(job_.y, begin, end) : end - begin);
    const Index count = in_place > 0 ? std::min(in_place, Tallies<T>::longest_run)
                                     : std::min(end - begin, most_copied);
    const auto serve = [&](MatrixView<const T> matrix, Buffer<T>& buffer) {
      return in_place > 0 ? first(matrix, col, begin)
                          : copy(matrix, col, begin, count, buffer.reserve(count));
    };
    return {serve(job_.x, x_), is_dot ? serve(job_.y, y_) : nullptr, count, begin};
  }

  template <class Visit>
  void for_each_run(Index col, Index begin, Index end, Visit visit) {
    while (begin < end) {
      const Run<T> run = fetch(col, begin, end);
      visit(run);
      begin += run.count;
    }
  }

 private:
  /// How many terms are worth reading where they are.
  [[nodiscard]] Index contiguous(MatrixView<const T> matrix, Index begin, Index end) const {
    if (!job_.whole) {
      return job_.segments.rows.empty() && matrix.row_stride() == 1 ? end - begin : 0;
    }
    constexpr Index least_cols = 128;
    const bool long_rows = matrix.col_stride() == 1 && matrix.cols() >= least_cols;
    return long_rows ? std::min(end - begin, matrix.cols() - begin % matrix.cols()) : 0;
  }

  [[nodiscard]] const T* first(MatrixView<const T> matrix, Index col, Index position) const {
    return job_.whole ? &matrix(position / matrix.cols(), position % matrix.cols())
                      : &matrix(position, col);
  }

  const T* copy(MatrixView<const T> matrix, Index col, Index begin, Index count, T* to) const {
    const Segments segments = job_.segments;
    if (!job_.whole) {
      for (Index i = 0; i < count; ++i) {
        to[i] = matrix(segments.row(begin + i), col);
      }
      return to;
    }
    col = begin % matrix.cols();
    for (Index i = 0, row = begin / matrix.cols(); i < count; ++row, col = 0) {
      for (; col < matrix.cols() && i < count; ++col, ++i) {
        to[i] = matrix(row, col);
      }
    }
    return to;
  }

  const Fold<T>& job_;
  Buffer<T> x_;
  Buffer<T> y_;
};

}  // namespace kinplace::detail
