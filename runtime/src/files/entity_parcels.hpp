// Packs the names, weights and constraints of some entities into a message, and unpacks them.
#pragma once

#include <span>
#include <vector>

#include "partition/constraint_data.hpp"
#include "partition/hierarchy_data.hpp"
#include "partition/parts/parcel.hpp"

namespace kinplace::detail {

/// The entities [begin, end).
struct Slice {
  EntityIndex begin = 0;
  EntityIndex end = 0;

  /// Returns the slice of a vector that has an element for each entity, or none at all.
  template <class T>
  [[nodiscard]] std::span<const T> of(const std::vector<T>& all) const {
    return all.empty() ? std::span(all) : std::span(all).subspan(begin, end - begin);
  }
  [[nodiscard]] std::vector<char> of(const std::vector<bool>& all) const {
    return all.empty() ? std::vector<char>()
                       : std::vector<char>(all.begin() + begin, all.begin() + end);
  }
  /// Returns the offsets of the slice's lists, of which there is one more than of entities.
  [[nodiscard]] std::span<const std::int64_t> offsets(const std::vector<std::int64_t>& all) const {
    return std::span(all).subspan(begin, end - begin + 1);
  }
};

/// Appends the parcel's next vector to `all`.
template <class T>
void take_more(Parcel& parcel, std::vector<T>& all) {
  std::vector<T> more = parcel.take<std::vector<T>>();
  if (all.empty()) {
    all = std::move(more);
  } else {
    all.insert(all.end(), more.begin(), more.end());
  }
}

/// Appends the parcel's next offsets to `all`, so that their lists follow those of `all`.
void take_offsets(Parcel& parcel, std::vector<std::int64_t>& all);

void put_entities(const Hierarchy& hierarchy, Slice slice, Parcel& parcel);
/// Appends the entities that put_entities packed.
void take_entities(Parcel& parcel, HierarchyData& data, ConstraintData& constraints);

}  // namespace kinplace::detail
