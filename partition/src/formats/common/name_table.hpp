// A hash table from names to numbers that is spread over the ranks.
//
// A name stands in it as 128 bits of a hash whose seed is drawn anew for each run: 32 choose the
// rank, and 96 are stored. So an entry and a message have 16 bytes for a name of any length, and a
// search costs one cache miss. Among a hundred million names on two ranks, the chance that two are
// confused is below 10^-13, and it falls with more ranks. All calls are collective.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "partition/entity_lookup.hpp"
#include "partition/parts/delivery.hpp"

namespace kinplace::detail {

class NameTable {
 public:
  /// `expected` is the number of names in all. There must be several ranks.
  NameTable(const Peers& peers, std::int64_t expected);

  /// Numbers `names` from `first` on. A name keeps the least of its numbers. Each other number is
  /// returned on some rank.
  std::vector<EntityIndex> add(NameSpan names, EntityIndex first);
  /// Lets find_in_any_form() find those of `names` that are not in Unicode's composed form.
  void add_other_forms(NameSpan names, EntityIndex first);

  /// Return the number of each name, or not_found.
  [[nodiscard]] std::vector<EntityIndex> find(NameSpan wanted) const;
  [[nodiscard]] std::vector<EntityIndex> find_in_any_form(NameSpan wanted) const;

 private:
  struct Entry {
    std::uint64_t high = 0;
    std::uint32_t low = 0;
    /// The name's number. On its way to be looked up, an entry holds its rank here.
    EntityIndex number = not_found;

    bool operator==(const Entry&) const = default;
  };

  template <class Number>
  std::vector<EntityIndex> insert(NameSpan names, const Number& number_of);
  [[nodiscard]] Entry question_for(std::string_view name) const;
  [[nodiscard]] std::size_t home(const Entry& entry) const;
  /// Calls visit(entry, slot) with the slot that holds each entry's name, or where it belongs.
  template <class Visit>
  void for_each_slot(const std::vector<Entry>& entries, const Visit& visit) const;
  /// Makes room for this many names on this rank.
  void reserve(std::size_t count);

  const Peers& peers_;
  std::uint64_t seed_;
  std::vector<Entry> slots_;
  std::size_t size_ = 0;
  std::unique_ptr<NameTable> other_forms_;
};

}  // namespace kinplace::detail
