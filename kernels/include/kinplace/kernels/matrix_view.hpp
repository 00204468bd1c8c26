// Non-owning views of matrices, which carry their shape and strides:
//
//   std::vector<double> elements(12);
//   auto a = row_major(elements, 3, 4);
//   auto corner = transposed(a).block(0, 0, 2, 2);  // nothing is copied
#pragma once

#include <concepts>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>

namespace kinplace {

/// The integer type of all sizes, indices and strides.
using Index = std::int64_t;

namespace detail {
void require_element_count(std::size_t size, Index matrices, Index rows, Index cols);
void require_block(Index rows, Index cols, Index top, Index left, Index height, Index width);
void require_strides(std::size_t size, Index rows, Index cols, Index row_stride, Index col_stride);
struct Unchecked {};
}  // namespace detail

/// A view of a matrix in the caller's memory. Make one with row_major, column_major or strided.
template <class T>
class MatrixView {
 public:
  MatrixView() = default;

  /// For the library's own use.
  MatrixView(detail::Unchecked /*tag*/, T* data, Index rows, Index cols, Index row_stride,
             Index col_stride)
      : data_(data), rows_(rows), cols_(cols), row_stride_(row_stride), col_stride_(col_stride) {}

  template <class U>
    requires std::same_as<const U, T>
  MatrixView(const MatrixView<U>& other)
      : MatrixView({}, other.data(), other.rows(), other.cols(), other.row_stride(),
                   other.col_stride()) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  /// Return the distance, in elements, from one row or column to the next.
  [[nodiscard]] Index row_stride() const { return row_stride_; }
  [[nodiscard]] Index col_stride() const { return col_stride_; }

  T& operator()(Index row, Index col) const { return data_[row * row_stride_ + col * col_stride_]; }

  /// Returns the submatrix that starts at (top, left). Throws ShapeError if it reaches outside.
  [[nodiscard]] MatrixView block(Index top, Index left, Index height, Index width) const {
    detail::require_block(rows_, cols_, top, left, height, width);
    T* first = height == 0 || width == 0 ? data_ : &(*this)(top, left);
    return {{}, first, height, width, row_stride_, col_stride_};
  }

 private:
  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Index col_stride_ = 1;
};

/// Views a vector, array or span as a row-major matrix. Throws ShapeError unless it has rows * cols
/// elements.
template <std::ranges::contiguous_range Elements>
  requires std::ranges::borrowed_range<Elements>
[[nodiscard]] auto row_major(Elements&& elements, Index rows, Index cols) {
  const std::span all{elements};
  detail::require_element_count(all.size(), 1, rows, cols);
  return MatrixView<typename decltype(all)::element_type>{{}, all.data(), rows, cols, cols, 1};
}

/// Returns a view of the transpose. Nothing is copied.
template <class T>
[[nodiscard]] MatrixView<T> transposed(const MatrixView<T>& view) {
  return {{}, view.data(), view.cols(), view.rows(), view.col_stride(), view.row_stride()};
}

/// Views a range as a column-major matrix. Throws ShapeError unless it has rows * cols elements.
template <std::ranges::contiguous_range Elements>
  requires std::ranges::borrowed_range<Elements>
[[nodiscard]] auto column_major(Elements&& elements, Index rows, Index cols) {
  const std::span all{elements};
  detail::require_element_count(all.size(), 1, rows, cols);
  return MatrixView<typename decltype(all)::element_type>{{}, all.data(), rows, cols, 1, rows};
}

/// Views padded or interleaved memory: element (i, j) is elements[i * row_stride + j * col_stride].
/// An input may have a stride of 0, which repeats a row or column. Throws ShapeError if a stride is
/// negative or the view reaches outside `elements`.
template <std::ranges::contiguous_range Elements>
  requires std::ranges::borrowed_range<Elements>
[[nodiscard]] auto strided(Elements&& elements, Index rows, Index cols, Index row_stride,
                           Index col_stride) {
  const std::span all{elements};
  detail::require_strides(all.size(), rows, cols, row_stride, col_stride);
  return MatrixView<typename decltype(all)::element_type>{{},   all.data(), rows,
                                                          cols, row_stride, col_stride};
}

}  // namespace kinplace
