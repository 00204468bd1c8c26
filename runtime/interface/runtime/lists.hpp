#pragma once

#include <numeric>
#include <span>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace::detail {

/// A list of items for each key from 0 to count() - 1, in CSR form.
template <class T>
struct Lists {
  Lists() = default;

  /// Builds the lists by calling for_each(add) twice, which must call add(key, item) for each item.
  template <class ForEach>
  Lists(Index key_count, const ForEach& for_each) : offsets(key_count + 2) {
    for_each([&](Index key, const T& /*item*/) { ++offsets[key + 2]; });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    items.resize(offsets.back());
    for_each([&](Index key, const T& item) { items[offsets[key + 1]++] = item; });
    offsets.pop_back();
  }

  [[nodiscard]] Index count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::span<const T> operator[](Index key) const {
    return {items.data() + offsets[key], items.data() + offsets[key + 1]};
  }
  [[nodiscard]] std::span<T> operator[](Index key) {
    return {items.data() + offsets[key], items.data() + offsets[key + 1]};
  }

  /// Ends the list that has been appended to `items`.
  void close() { offsets.push_back(std::ssize(items)); }

  std::vector<Index> offsets{0};
  std::vector<T> items;
};

}  // namespace kinplace::detail
