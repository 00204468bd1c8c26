// kinplace._core: the library's calls on plain arrays. The Python package around it converts and
// checks what users pass, and _core.pyi lists what is here.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <kinplace/partition.hpp>

namespace kinplace::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Vector<T>& vector) {
  return {vector.data(), vector.size()};
}

template <class T>
auto to_numpy(std::vector<T> values) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* data) noexcept { delete static_cast<std::vector<T>*>(data); });
  return nb::ndarray<nb::numpy, T, nb::ndim<1>>(kept->data(), {kept->size()}, owner);
}

/// Decodes UTF-8 into a str. Names from files may be any bytes, so `errors` handles invalid ones.
nb::object decode(std::string_view text, const char* errors = "backslashreplace");

/// The fields of the Python class Reading (in _arguments.py), in their order.
using Reading = std::tuple<std::string, std::string, std::string, std::vector<std::string>,
                           std::string, std::string, std::string, bool, bool>;

/// Returns read options that append each warning to `warnings`, which must outlive them.
ReadOptions collecting(nb::handle warnings, const Reading& reading, int threads = 0);

void bind_model(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_sums(nb::module_& module);

}  // namespace kinplace::python
