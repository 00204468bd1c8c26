// Views of the caller's own arrays. A vector, array or span is one column, and a MatrixView has a
// column for each component. A field has a row for each of a Distribution's entities, and may go on
// with a row for each of its ghosts. It lies on the host, or on the Distribution's device.
#pragma once

#include <cstddef>
#include <type_traits>

#include <kinplace/kernels/operand.hpp>

namespace kinplace {

/// Of `double`, or `const double` for an input.
template <class T>
class Field : public MatrixView<T> {
 public:
  template <class X>
    requires std::is_convertible_v<MatrixView<detail::Pointee<X>>, MatrixView<T>>
  Field(X&& elements) : MatrixView<T>(detail::as_matrix(elements)) {}
};

/// Of any type that can be copied byte by byte, such as integers and plain structs.
template <class Byte>
class BasicAnyField {
 public:
  template <class X, class Element = detail::Pointee<X>>
    requires std::is_trivially_copyable_v<Element> &&
             (std::is_const_v<Byte> || !std::is_const_v<Element>)
  BasicAnyField(X&& elements) : BasicAnyField(detail::as_matrix(elements), sizeof(Element)) {}

  /// For a type that is known only at run time: rows of `row_bytes`, one after another.
  BasicAnyField(Byte* first, Index row_count, Index row_bytes)
      : data(first),
        rows(row_count),
        cols(1),
        element_size(row_bytes),
        row_stride(row_bytes),
        col_stride(row_bytes) {}

  Byte* data;
  Index rows;
  Index cols;
  // In bytes.
  Index element_size;
  Index row_stride;
  Index col_stride;

 private:
  template <class T>
  BasicAnyField(MatrixView<T> view, Index size)
      : data(reinterpret_cast<Byte*>(view.data())),
        rows(view.rows()),
        cols(view.cols()),
        element_size(size),
        row_stride(view.row_stride() * size),
        col_stride(view.col_stride() * size) {}
};

using AnyField = BasicAnyField<std::byte>;
using AnyConstField = BasicAnyField<const std::byte>;

}  // namespace kinplace
