// The concepts that let reductions take a MatrixView, vector, array or span alike:
//
//   static_assert(Operand<std::vector<float>> && Operand<MatrixView<const double>>);
//   static_assert(std::same_as<ElementOf<std::span<const double>>, double>);
#pragma once

#include <concepts>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace {

namespace detail {

template <class T>
[[nodiscard]] MatrixView<T> as_matrix(const MatrixView<T>& view) {
  return view;
}

template <std::ranges::contiguous_range Elements>
[[nodiscard]] auto as_matrix(Elements& elements)
    -> MatrixView<std::remove_reference_t<std::ranges::range_reference_t<Elements>>> {
  return {{}, std::ranges::data(elements), static_cast<Index>(std::ranges::size(elements)), 1, 1,
          1};
}

template <class X>
using Pointee = std::remove_pointer_t<decltype(as_matrix(std::declval<X&>()).data())>;

}  // namespace detail

template <class X>
using ElementOf = std::remove_const_t<detail::Pointee<X>>;

template <class X, class T>
concept OperandOf = std::same_as<ElementOf<X>, T>;

/// An input to a reduction: a MatrixView, or a vector, array or span, which counts as one column.
template <class X>
concept Operand = OperandOf<X, float> || OperandOf<X, double> || OperandOf<X, std::int64_t>;

/// An operand whose elements have type T and can be written.
template <class X, class T>
concept OutputOf = std::same_as<detail::Pointee<X>, T>;

}  // namespace kinplace
