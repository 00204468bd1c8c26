// A field is a view of the caller's array with a row for each entity of a Distribution, optionally
// followed by a row for each ghost. It may be in host memory or on the Distribution's device.
// Vectors, arrays and spans convert to fields of one column, and a MatrixView to one of several:
//
//   double total_mass = cells.total(mass, Op::sum);               // a std::vector<double>
//   Halo halo(cells, row_major(velocity, cells.row_count(), 3));  // three components
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <kinplace/kernels/operand.hpp>

namespace kinplace {

/// A field of numbers. T is `double` for an output and `const double` for an input.
template <class T>
class Field : public MatrixView<T> {
 public:
  template <class X>
    requires std::is_convertible_v<MatrixView<detail::Pointee<X>>, MatrixView<T>>
  Field(X&& elements) : MatrixView<T>(detail::as_matrix(elements)) {}
};

/// A field of any trivially copyable type, such as integers or plain structs, viewed as bytes.
template <class Byte>
class BasicAnyField {
 public:
  template <class X, class Element = detail::Pointee<X>>
    requires std::is_trivially_copyable_v<Element> &&
             (std::is_const_v<Byte> || !std::is_const_v<Element>)
  BasicAnyField(X&& elements) : BasicAnyField(detail::as_matrix(elements), sizeof(Element)) {}

  /// Views contiguous rows of `row_bytes` each, for a type that is known only at run time.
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
  // The element size and the strides are in bytes.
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

/// The types of element that the runtime can reduce.
enum class NumberType { float32, float64, int64 };

template <class T>
inline constexpr NumberType number_type = std::same_as<T, float>    ? NumberType::float32
                                          : std::same_as<T, double> ? NumberType::float64
                                                                    : NumberType::int64;

/// A field of floats, doubles or 64-bit integers, which remembers which of them it holds.
template <class Byte>
class BasicNumberField : public BasicAnyField<Byte> {
 public:
  template <Operand X>
    requires std::is_constructible_v<BasicAnyField<Byte>, X&>
  BasicNumberField(X&& elements) : BasicAnyField<Byte>(elements), type(number_type<ElementOf<X>>) {}

  /// Views bytes as numbers of a type that is known only at run time.
  BasicNumberField(const BasicAnyField<Byte>& bytes, NumberType of_elements)
      : BasicAnyField<Byte>(bytes), type(of_elements) {}

  /// Returns the field as a matrix of T, which must be the type that it holds.
  template <class T, class Element = std::conditional_t<std::is_const_v<Byte>, const T, T>>
  [[nodiscard]] MatrixView<Element> as() const {
    constexpr Index size = sizeof(T);
    auto* const first = reinterpret_cast<Element*>(this->data);
    return {{}, first, this->rows, this->cols, this->row_stride / size, this->col_stride / size};
  }

  /// Returns use(matrix), where `matrix` is the field as a MatrixView of its own type.
  template <class Use>
  decltype(auto) visit(const Use& use) const {
    if (type == NumberType::float64) {
      return use(as<double>());
    }
    return type == NumberType::float32 ? use(as<float>()) : use(as<std::int64_t>());
  }

  NumberType type;
};

using NumberField = BasicNumberField<std::byte>;
using ConstNumberField = BasicNumberField<const std::byte>;

}  // namespace kinplace
