#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

namespace kinplace::detail {

/// A set of indices that threads may fill at the same time, and that is read in ascending order.
class Bitmap {
 public:
  /// Ranges that different threads read or erase must begin at multiples of this.
  static constexpr std::int32_t word_size = 64;

  explicit Bitmap(std::int32_t size) : words_(size / word_size + 1, 0) {}

  [[nodiscard]] bool contains(std::int32_t index) const {
    return (words_[word_of(index)] & bit_of(index)) != 0;
  }
  void insert(std::int32_t index) { words_[word_of(index)] |= bit_of(index); }
  void erase(std::int32_t index) { words_[word_of(index)] &= ~bit_of(index); }
  void clear() { words_.assign(words_.size(), 0); }

  /// Inserts an index while other threads insert too.
  void insert_shared(std::int32_t index) {
    const std::atomic_ref word(words_[word_of(index)]);
    if ((word.load(std::memory_order_relaxed) & bit_of(index)) == 0) {
      word.fetch_or(bit_of(index), std::memory_order_relaxed);
    }
  }

  void insert_all(const Bitmap& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      words_[word] |= other.words_[word];
    }
  }

  /// Calls visit(index) for the members in the words from `begin` to `end`. It may erase them.
  template <class Visit>
  void for_each(std::int32_t begin, std::int32_t end, const Visit& visit) const {
    for (std::int64_t first = begin; first < end; first += word_size) {
      for (std::uint64_t bits = words_[first / word_size]; bits != 0; bits &= bits - 1) {
        visit(static_cast<std::int32_t>(first + std::countr_zero(bits)));
      }
    }
  }

  [[nodiscard]] std::vector<std::int32_t> to_list() const {
    std::vector<std::int32_t> members;
    for_each(0, static_cast<std::int32_t>((words_.size() - 1) * word_size + 1),
             [&](std::int32_t index) { members.push_back(index); });
    return members;
  }

 private:
  static std::uint32_t word_of(std::uint32_t index) { return index / word_size; }
  static std::uint64_t bit_of(std::uint32_t index) { return std::uint64_t{1} << index % word_size; }

  std::vector<std::uint64_t> words_;
};

}  // namespace kinplace::detail
