#include <algorithm>
#include <iterator>

#include <kinplace/kernels.hpp>

#include "bindings.hpp"

namespace kinplace::python {
namespace {

/// A two-dimensional array with any strides that are not negative.
template <class T>
using Matrix = nb::ndarray<T, nb::ndim<2>, nb::device::cpu>;

template <class T>
MatrixView<T> view_of(const Matrix<T>& array) {
  const auto rows = static_cast<Index>(array.shape(0));
  const auto cols = static_cast<Index>(array.shape(1));
  if (array.size() == 0) {
    return row_major(std::span<T>(), rows, cols);
  }
  const Index last = (rows - 1) * array.stride(0) + (cols - 1) * array.stride(1);
  return strided(std::span(array.data(), last + 1), rows, cols, array.stride(0), array.stride(1));
}

template <class T>
void sum_columns(const Matrix<const T>& values, const Matrix<T>& out, int threads) {
  const nb::gil_scoped_release release;
  const Device device = Device::cpu(threads);
  if (values.shape(1) == 1) {
    out(0, 0) = reduce(device, view_of(values), Op::sum);
  } else {
    reduce(device, view_of(values), Each::column, Op::sum, view_of(out));
  }
}

/// Tells whether the entity has its weights. A row cannot hold only some of them.
bool has_weights(const Hierarchy& hierarchy, EntityIndex entity) {
  for (int which = 1; which < hierarchy.weight_count(); ++which) {
    if (hierarchy.has_weight(entity, which) != hierarchy.has_weight(entity)) {
      throw InputError("'" + std::string(hierarchy.name(entity)) +
                       "' has only some of its weights; fill in the others, or pass values");
    }
  }
  return hierarchy.has_weight(entity);
}

template <class T>
void reduce_children(const Hierarchy& hierarchy, const Matrix<const T>& values, int op,
                     const Matrix<T>& out, int threads, bool are_weights) {
  const nb::gil_scoped_release release;
  std::vector<Index> offsets{0};
  std::vector<EntityIndex> rows;
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    if (hierarchy.parent(family)) {
      std::ranges::copy_if(
          hierarchy.children(family), std::back_inserter(rows),
          [&](EntityIndex child) { return !are_weights || has_weights(hierarchy, child); });
      offsets.push_back(std::ssize(rows));
    }
  }
  if (offsets.size() > 1) {
    reduce(Device::cpu(threads), view_of(values), Segments{offsets, rows}, static_cast<Op>(op),
           view_of(out));
  }
}

template <class T>
void bind_for(nb::module_& module) {
  const auto exact = nb::arg().noconvert();
  module.def("sum_columns", sum_columns<T>, exact, exact, nb::arg());
  module.def("reduce_children", reduce_children<T>, nb::arg(), exact, nb::arg(), exact, nb::arg(),
             nb::arg());
}

}  // namespace

void bind_sums(nb::module_& module) {
  bind_for<double>(module);
  bind_for<float>(module);
  bind_for<std::int64_t>(module);
}

}  // namespace kinplace::python
