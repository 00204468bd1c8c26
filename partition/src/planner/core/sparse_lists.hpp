#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace kinplace::detail {

/// A list for every index, in one array. Where all lists are empty, it takes no memory.
template <class Item>
class SparseLists {
 public:
  using Entry = std::pair<std::int32_t, Item>;

  SparseLists() = default;

  /// Puts each item in the list of its index, which is below `count`, and keeps their order.
  SparseLists(std::int32_t count, const std::vector<Entry>& entries)
      : offsets_(entries.empty() ? 0 : count + 1, 0), items_(entries.size()) {
    for (const Entry& entry : entries) {
      ++offsets_[entry.first];
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      items_[--offsets_[entry->first]] = entry->second;
    }
  }

  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] std::span<const Item> items() const { return items_; }
  [[nodiscard]] std::span<const Item> operator[](std::int32_t index) const {
    return empty() ? items()
                   : items().subspan(offsets_[index], offsets_[index + 1] - offsets_[index]);
  }

 private:
  std::vector<std::uint32_t> offsets_;
  std::vector<Item> items_;
};

}  // namespace kinplace::detail
