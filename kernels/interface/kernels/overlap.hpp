// Checks whether views share memory. The test is exact, so adjacent blocks of one matrix, or
// interleaved fields, count as separate.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include <kinplace/kernels/gemm.hpp>

namespace kinplace::detail {

/// The addresses that a view of any element type covers.
struct Footprint {
  template <class T>
  Footprint(const MatrixView<T>& view)
      : first(static_cast<Index>(reinterpret_cast<std::uintptr_t>(view.data()))),
        element_size(sizeof(T)),
        rows(view.rows()),
        cols(view.cols()),
        row_stride(view.row_stride()),
        col_stride(view.col_stride()) {}

  [[nodiscard]] bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] Index end() const {
    return first + ((rows - 1) * row_stride + (cols - 1) * col_stride + 1) * element_size;
  }

  Index first;  ///< The address of the first element.
  Index element_size;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
};

/// Throws ShapeError if elements of `out` share memory with each other or with an input.
void require_separate(std::initializer_list<Footprint> inputs, const Footprint& out);

/// Throws ShapeError if one product's output shares memory with another's output or inputs.
template <class T>
void require_separate(std::span<const Product<T>> products);

}  // namespace kinplace::detail
