// kinplace._mpi: the runtime's calls on plain arrays. The package kinplace.mpi has checked them on
// all ranks, so no conversion here fails on one rank alone. _mpi.pyi lists what is here.
#pragma once

#include <kinplace/runtime.hpp>

#include "../bindings.hpp"

namespace kinplace::python {

/// Arrays of two dimensions that hold float64, float32, int64, or the bytes of any other type.
using Input = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using Output = nb::ndarray<nb::ndim<2>, nb::device::cpu>;

template <class Byte, class Array>
BasicNumberField<Byte> field_of(const Array& array) {
  const auto size = static_cast<Index>(array.itemsize());
  const auto cols = static_cast<Index>(array.shape(1));
  BasicAnyField<Byte> bytes(static_cast<Byte*>(array.data()), array.shape(0), cols * size);
  bytes.cols = cols;
  bytes.element_size = size;
  // NumPy's stride means nothing along an axis that has fewer than two elements.
  bytes.col_stride = cols > 1 && bytes.rows > 0 ? array.stride(1) * size : size;
  if (bytes.rows > 1) {
    bytes.row_stride = array.stride(0) * size;
  }
  return {bytes, array.dtype() == nb::dtype<double>()  ? NumberType::float64
                 : array.dtype() == nb::dtype<float>() ? NumberType::float32
                                                       : NumberType::int64};
}

inline ConstNumberField input(const Input& array) {
  return field_of<const std::byte>(array);
}

inline NumberField output(const Output& array) {
  return field_of<std::byte>(array);
}

using Ids = Vector<EntityId>;
/// An array with two ids or numbers in each row.
using Pairs = nb::ndarray<const std::int64_t, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

template <class Pair>
std::vector<Pair> pairs_of(const Pairs& array) {
  std::vector<Pair> pairs;
  pairs.reserve(array.shape(0));
  for (std::size_t row = 0; row < array.shape(0); ++row) {
    auto& [first, second] = pairs.emplace_back();
    first = array(row, 0);
    second = static_cast<std::remove_reference_t<decltype(second)>>(array(row, 1));
  }
  return pairs;
}

template <class T>
auto copied(std::span<const T> values) {
  return to_numpy(std::vector<T>(values.begin(), values.end()));
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

void bind_distribution(nb::module_& module);
void bind_moves(nb::module_& module);
void bind_patterns(nb::module_& module);

}  // namespace kinplace::python
