#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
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

  /// Replaces the lists of `keys`, which ascend, by `others`. The lists between them move only if
  /// they must, and nothing is allocated if `items` has room.
  void replace(std::span<const std::int32_t> keys, const Lists& others) {
    const auto growth = [&](Index k) {
      return std::ssize(others[k]) - std::ssize((*this)[keys[k]]);
    };
    const auto next_key = [&](Index k) { return k + 1 < others.count() ? keys[k + 1] : count(); };
    const auto slide = [&](Index k, Index shift) {
      const Index first = offsets[keys[k] + 1];
      std::memmove(items.data() + first + shift, items.data() + first,
                   (offsets[next_key(k)] - first) * sizeof(T));
    };
    Index shift = 0;
    for (Index k = 0; k < others.count(); ++k) {
      if (shift += growth(k); shift < 0) {
        slide(k, shift);
      }
    }
    items.resize(std::ssize(items) + std::max(shift, Index{0}));
    for (Index k = others.count() - 1; k >= 0; shift -= growth(k--)) {
      if (shift > 0) {
        slide(k, shift);
      }
    }
    for (Index k = 0; k < others.count(); ++k) {
      std::ranges::copy(others[k], items.begin() + offsets[keys[k]]);
      shift = offsets[keys[k]] + std::ssize(others[k]) - offsets[keys[k] + 1];
      for (Index key = keys[k] + 1, last = next_key(k); shift != 0 && key <= last; ++key) {
        offsets[key] += shift;
      }
    }
    items.resize(offsets.back());
  }

  std::vector<Index> offsets{0};
  std::vector<T> items;
};

}  // namespace kinplace::detail
