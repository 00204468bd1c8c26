#include <functional>
#include <ranges>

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

auto weighted_entities(const Hierarchy& hierarchy) {
  std::vector<EntityIndex> entities;
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    if (has_weights(hierarchy, entity)) {
      entities.push_back(entity);
    }
  }
  return to_numpy(std::move(entities));
}

/// A segment for each of `tops`, which ascend, with what `item_of` gives for each of its children.
/// A negative item is left out.
struct ChildLists {
  template <class Tops, class ItemOf>
  ChildLists(const Hierarchy& hierarchy, const Tops& tops, const ItemOf& item_of) {
    FamilyIndex family = 0;
    for (const EntityIndex top : tops) {
      if (family < hierarchy.family_count() && hierarchy.parent(family) == top) {
        for (const EntityIndex child : hierarchy.children(family++)) {
          if (item_of(child) >= 0) {
            items.push_back(item_of(child));
          }
        }
      }
      offsets.push_back(std::ssize(items));
    }
  }

  std::vector<Index> offsets{0};
  std::vector<EntityIndex> items;
};

/// Row r of `values` belongs to entities[r]. `tops` has at least every parent, in ascending order.
template <class T>
void reduce_rows(const Hierarchy& hierarchy, const Vector<EntityIndex>& entities,
                 const Matrix<const T>& values, int op, bool over_subtrees,
                 const Vector<EntityIndex>& tops, const Matrix<T>& out, int threads) {
  const nb::gil_scoped_release release;
  if (over_subtrees) {
    const ChildLists children(hierarchy, std::views::iota(0, hierarchy.entity_count()),
                              std::identity());
    reduce_subtrees({children.offsets, children.items}, span_of(entities), view_of(values),
                    static_cast<Op>(op), span_of(tops), view_of(out));
  } else if (tops.size() > 0) {
    std::vector<EntityIndex> row_of(hierarchy.entity_count(), -1);
    for (EntityIndex row = 0; const EntityIndex entity : span_of(entities)) {
      row_of.at(entity) = row++;
    }
    const ChildLists rows(hierarchy, span_of(tops),
                          [&](EntityIndex child) { return row_of[child]; });
    reduce(Device::cpu(threads), view_of(values), Segments{rows.offsets, rows.items},
           static_cast<Op>(op), view_of(out));
  }
}

template <class T>
void bind_for(nb::module_& module) {
  const auto exact = nb::arg().noconvert();
  module.def("sum_columns", sum_columns<T>, exact, exact, nb::arg());
  module.def("reduce_rows", reduce_rows<T>, nb::arg(), exact, exact, nb::arg(), nb::arg(), exact,
             exact, nb::arg());
}

}  // namespace

void bind_sums(nb::module_& module) {
  module.def("weighted_entities", weighted_entities);
  bind_for<double>(module);
  bind_for<float>(module);
  bind_for<std::int64_t>(module);
}

}  // namespace kinplace::python
