#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace kinplace::detail {

/// Sums positive amounts by key, at a cost that follows the keys in use and not their range.
template <class Amount>
class Tally {
 public:
  /// Makes room for the keys below `keys`.
  void reserve(std::int32_t keys) {
    if (std::ssize(sums_) < keys) {
      sums_.resize(keys, 0);
      used_.resize(keys + 1);
    }
  }

  void add(std::int32_t key, Amount amount) {
    used_[size_] = key;
    size_ += sums_[key] == 0 ? 1 : 0;
    sums_[key] += amount;
  }

  [[nodiscard]] Amount operator[](std::int32_t key) const { return sums_[key]; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls visit(key, sum) in the order in which the keys first came, and empties the tally.
  template <class Visit>
  void drain(const Visit& visit) {
    const std::size_t size = std::exchange(size_, 0);
    for (std::size_t at = 0; at < size; ++at) {
      visit(used_[at], std::exchange(sums_[used_[at]], 0));
    }
  }

 private:
  std::vector<Amount> sums_;
  std::vector<std::int32_t> used_;
  std::size_t size_ = 0;
};

}  // namespace kinplace::detail
