#pragma once

#include <algorithm>

#include "cpu/common/buffer.hpp"
#include "cpu/fold/tallies.hpp"

namespace kinplace::detail {

/// Gives one thread a column of a Fold as contiguous runs, copying only if it is not contiguous. If
/// the Fold covers a whole matrix, positions are row-major element indices.
template <class T>
class Terms {
 public:
  static constexpr Index most_copied = 2048;

  explicit Terms(const Fold<T>& job) : job_(job) {}

  /// Returns a prefix of the positions [begin, end), valid until the next call. Unless the Fold
  /// covers a whole matrix, the prefix has all of them or at least `most_copied`.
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
  /// Returns how many terms from `begin` on to read in place, or 0 if they should be copied.
  [[nodiscard]] Index contiguous(MatrixView<const T> matrix, Index begin, Index end) const {
    if (!job_.whole) {
      return matrix.row_stride() == 1 ? consecutive_rows(begin, end) : 0;
    }
    constexpr Index least_cols = 128;
    const bool long_rows = matrix.col_stride() == 1 && matrix.cols() >= least_cols;
    return long_rows ? std::min(end - begin, matrix.cols() - begin % matrix.cols()) : 0;
  }

  /// Returns how many positions from `begin` on have consecutive rows, or 0 if they are too few.
  [[nodiscard]] Index consecutive_rows(Index begin, Index end) const {
    if (job_.segments.rows.empty() || begin == end) {
      return end - begin;
    }
    const auto rows = job_.segments.rows.subspan(begin, std::min(end - begin, most_copied));
    if (rows.back() - rows.front() != std::ssize(rows) - 1) {
      return 0;
    }
    std::int32_t gaps = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      gaps |= (rows[i] - rows[i - 1]) ^ 1;
    }
    return gaps == 0 ? std::ssize(rows) : 0;
  }

  [[nodiscard]] const T* first(MatrixView<const T> matrix, Index col, Index position) const {
    return job_.whole ? &matrix(position / matrix.cols(), position % matrix.cols())
                      : &matrix(job_.segments.row(position), col);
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
