#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "planner/core/parallel.hpp"

namespace kinplace::detail {

/// A list for every index, in compressed sparse row form.
template <class Item>
struct RaggedArray {
  Buffer<std::int64_t> offsets{0};
  Buffer<Item> items{};

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(offsets.size() - 1); }
  [[nodiscard]] std::span<const Item> operator[](std::int32_t index) const {
    return {items.data() + offsets[index], items.data() + offsets[index + 1]};
  }
  [[nodiscard]] std::span<Item> operator[](std::int32_t index) {
    return {items.data() + offsets[index], items.data() + offsets[index + 1]};
  }
  /// Ends the list whose items have been appended.
  void close() { offsets.push_back(std::ssize(items)); }
};

/// Builds `count` lists in parallel. For each chunk of indices, fill(begin, end, lists) appends and
/// closes the lists of those indices.
template <class Item, class Fill>
[[nodiscard]] RaggedArray<Item> make_lists(std::int32_t count, std::int32_t chunk,
                                           const Fill& fill) {
  RaggedArray<Item> all;
  if (count <= chunk) {
    all.offsets.reserve(count + 1);
    fill(0, count, all);
    return all;
  }
  all.offsets.resize(count + 1);
  all.offsets.back() = 0;
  all.items = collect<Item>(count, chunk, [&](std::int32_t begin, std::int32_t end, auto& items) {
    RaggedArray<Item> own;
    own.offsets.reserve(end - begin + 1);
    fill(begin, end, own);
    std::adjacent_difference(own.offsets.begin() + 1, own.offsets.end(), &all.offsets[begin]);
    items.assign(own.items.begin(), own.items.end());
  });
  prefix_sums<std::int64_t>(all.offsets);
  return all;
}

/// Sorts items into the lists of `keys` keys by a stable, parallel counting sort. For each index
/// below `sources`, visit(index, emit) calls emit(key, item) for its items. `work` is about the
/// number of all items.
template <class Item, class Visit>
[[nodiscard]] RaggedArray<Item> group_by_key(std::int32_t keys, std::int32_t sources,
                                             std::int64_t work, const Visit& visit) {
  const std::int32_t parts = count_parts(work, keys / 2);
  std::vector<std::vector<std::int32_t>> cursors(parts);
  for_parts(sources, parts, [&](std::int32_t part, std::int32_t begin, std::int32_t end) {
    std::vector<std::int32_t>& counts = cursors[part];
    counts.resize(keys);
    for (std::int32_t source = begin; source < end; ++source) {
      visit(source, [&](std::int32_t key, const Item&) { ++counts[key]; });
    }
  });
  RaggedArray<Item> lists{.offsets = Buffer<std::int64_t>(keys + 1)};
  lists.offsets.back() = 0;
  for_each_index(keys, [&](std::int32_t key) {
    std::int32_t sum = 0;
    for (std::vector<std::int32_t>& counts : cursors) {
      sum += std::exchange(counts[key], sum);
    }
    lists.offsets[key] = sum;
  });
  lists.items.resize(prefix_sums<std::int64_t>(lists.offsets));
  for_parts(sources, parts, [&](std::int32_t part, std::int32_t begin, std::int32_t end) {
    std::vector<std::int32_t>& cursor = cursors[part];
    for (std::int32_t source = begin; source < end; ++source) {
      visit(source, [&](std::int32_t key, const Item& item) {
        lists.items[lists.offsets[key] + cursor[key]++] = item;
      });
    }
  });
  return lists;
}

/// A list for every index, which takes no memory where all lists are empty.
template <class Item>
class SparseLists {
 public:
  using Entry = std::pair<std::int32_t, Item>;

  SparseLists() = default;

  /// Puts each item in the list of its index, which is below `count`, and keeps their order.
  SparseLists(std::int32_t count, const std::vector<Entry>& entries) {
    if (!entries.empty()) {
      const auto size = static_cast<std::int32_t>(entries.size());
      lists_ = group_by_key<Item>(count, size, size, [&](std::int32_t at, const auto& emit) {
        emit(entries[at].first, entries[at].second);
      });
    }
  }

  [[nodiscard]] bool empty() const { return lists_.items.empty(); }
  [[nodiscard]] std::span<const Item> items() const { return lists_.items; }
  [[nodiscard]] std::span<const Item> operator[](std::int32_t index) const {
    return empty() ? items() : lists_[index];
  }

 private:
  RaggedArray<Item> lists_;
};

}  // namespace kinplace::detail
