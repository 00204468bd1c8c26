// Copies between the caller's views, which have any strides, and dense memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail::cuda {

/// A host matrix of any element type, to be packed in row-major order. Strides are in bytes.
struct Block {
  /// With a list, packed row i is row listed[i] of the view, or is skipped if that is negative.
  template <class T>
  explicit Block(MatrixView<T> view, std::span<const std::int32_t> listed = {})
      : data(static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(view.data())))),
        list(listed.empty() ? nullptr : listed.data()),
        rows(listed.empty() ? view.rows() : std::ssize(listed)),
        cols(view.cols()),
        element_size(sizeof(T)),
        row_stride(view.row_stride() * element_size),
        col_stride(view.col_stride() * element_size) {}

  template <class T>
  explicit Block(std::span<T> elements)
      : Block(MatrixView<T>({}, elements.data(), 1, std::ssize(elements), 0, 1)) {}

  [[nodiscard]] Index bytes() const { return rows * cols * element_size; }
  /// Returns whether the matrix is contiguous and row-major, so that packing is a plain copy.
  [[nodiscard]] bool is_dense() const {
    return list == nullptr && (cols == 1 || col_stride == element_size) &&
           (rows == 1 || row_stride == cols * element_size);
  }

  std::byte* data;
  const std::int32_t* list;
  Index rows;
  Index cols;
  Index element_size;
  Index row_stride;
  Index col_stride;
};

/// Copy between the blocks and `dense`, which holds their packed concatenation from byte `first`
/// on. Its ends must not split an element of a block that is not dense.
void pack(std::span<const Block> blocks, Index first, std::span<std::byte> dense);
void unpack(std::span<const Block> blocks, Index first, std::span<std::byte> dense);

}  // namespace kinplace::detail::cuda
