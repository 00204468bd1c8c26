#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::detail {

/// A view of the names in a NameList or a HierarchyData.
struct NameSpan {
  std::string_view arena;
  std::span<const std::int64_t> offsets;

  [[nodiscard]] EntityIndex size() const { return static_cast<EntityIndex>(offsets.size() - 1); }
  [[nodiscard]] std::string_view name(EntityIndex at) const {
    return {arena.data() + offsets[at], arena.data() + offsets[at + 1]};
  }
};

/// A list of names, stored end to end in one string as in HierarchyData.
struct NameList {
  std::string arena;
  std::vector<std::int64_t> offsets{0};

  [[nodiscard]] NameSpan span() const { return {arena, offsets}; }
  [[nodiscard]] EntityIndex size() const { return span().size(); }
  [[nodiscard]] std::string_view name(EntityIndex at) const { return span().name(at); }
  void push_back(std::string_view name) {
    arena += name;
    offsets.push_back(std::ssize(arena));
  }
};

}  // namespace kinplace::detail
