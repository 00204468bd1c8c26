#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

#include "partition/entity_lookup.hpp"
#include "partition/text/name_hash.hpp"
#include "partition/text/name_list.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {

/// A hash table from names to their positions. It takes only 13 bytes a name, because the caller
/// keeps the names and passes them to every call. Calls on whole lists prefetch their slots.
class NameIndex {
 public:
  explicit NameIndex(const HierarchyData& data);

  /// Indexes `names` and removes its repeats. `positions` gets the new position of each old name.
  NameIndex(NameList& names, std::vector<EntityIndex>& positions, int threads = 1,
            NameHash hasher = {});

  /// Returns the position of `name` in the indexed NameList or HierarchyData, or not_found.
  template <class Names>
  [[nodiscard]] EntityIndex find(std::string_view name, const Names& names) const;

  /// Returns the position in `names` of each of `wanted`, or not_found. 0 threads uses all cores.
  [[nodiscard]] std::vector<EntityIndex> find_all(NameSpan wanted, const NameList& names,
                                                  int threads) const;

 private:
  struct alignas(8) Slot {
    std::uint32_t tag = 0;
    EntityIndex position = not_found;
  };

  void allocate(EntityIndex names);
  [[nodiscard]] std::size_t home(std::uint64_t hash) const;
  /// Returns the slot that holds `name`, or else the free slot where it belongs.
  template <class Names>
  [[nodiscard]] std::size_t probe(std::string_view name, std::uint64_t hash,
                                  const Names& names) const;
  /// Returns the first probed position whose hash tag matches, or not_found. It compares no text.
  [[nodiscard]] EntityIndex likely_position(std::uint64_t hash) const;
  /// Inserts name number `at` unless an equal name is present, and returns the position that the
  /// table holds for it. Several threads may call it at once.
  EntityIndex claim(EntityIndex at, std::uint64_t hash, const NameList& names);
  /// Removes all but the first of equal names, which have equal values in `positions`.
  void remove_repeats(NameList& names, std::vector<EntityIndex>& positions, int threads);
  /// Calls visit(at, hash) for each name in [begin, end), after prefetching the name's slot.
  template <class Names, class Visit>
  void for_each_hash(const Names& names, EntityIndex begin, EntityIndex end, Visit visit) const;

  NameHash hash_;
  std::vector<Slot> slots_;
};

/// Extends a table of names, so that a name is found in any Unicode form.
class OtherForms {
 public:
  void add(std::string_view name, EntityIndex position) {
    if (!is_composed(name)) {
      by_composed_.try_emplace(composed(name), position);
    }
  }

  /// Adds all names of a NameList or HierarchyData, whose text is `arena`.
  template <class Names>
  void add_all(const Names& names, std::string_view arena, EntityIndex count) {
    for (EntityIndex at = is_ascii(arena) ? count : 0; at < count; ++at) {
      add(names.name(at), at);
    }
  }

  /// Returns the position of `name`, or not_found. `find_exact` searches the table that this
  /// extends.
  template <class Find>
  [[nodiscard]] EntityIndex find(std::string_view name, Find find_exact) const {
    EntityIndex found = find_exact(name);
    if (found == not_found && !is_ascii(name)) {
      const std::string form = composed(name);
      const auto other = by_composed_.find(form);
      found = other == by_composed_.end() ? find_exact(form) : other->second;
    }
    return found;
  }

 private:
  NameMap<EntityIndex> by_composed_;
};

}  // namespace kinplace::detail
