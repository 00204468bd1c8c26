#include "model/cycles.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

constexpr FamilyIndex no_family = -1;

/// Counts the families that have a parent, which come first.
FamilyIndex linked_family_count(const HierarchyData& data) {
  return static_cast<FamilyIndex>(std::ranges::find(data.parents, no_parent) -
                                  data.parents.begin());
}

/// Tells whether every parent comes before its children, or every parent after them.
bool is_in_order(const HierarchyData& data, FamilyIndex families) {
  bool before = true;
  bool after = true;
  for (FamilyIndex family = 0; family < families && (before || after); ++family) {
    before = before && data.parents[family] < data.children(family).front();
    after = after && data.parents[family] > data.children(family).back();
  }
  return before || after;
}

/// Returns the families on or below a cycle, by Kahn's algorithm. Leaves need no visit.
std::vector<FamilyIndex> unreachable_families(const HierarchyData& data, FamilyIndex families) {
  std::vector<FamilyIndex> family_of(data.entity_count(), no_family);
  for (FamilyIndex family = 0; family < families; ++family) {
    family_of[data.parents[family]] = family;
  }
  std::vector<std::int32_t> waiting(families);
  for (const EntityIndex child : std::span(data.child_list).first(data.child_offsets[families])) {
    if (family_of[child] != no_family) {
      ++waiting[family_of[child]];
    }
  }
  const auto families_where = [&](bool is_waiting) {
    std::vector<FamilyIndex> found;
    for (FamilyIndex family = 0; family < families; ++family) {
      if ((waiting[family] > 0) == is_waiting) {
        found.push_back(family);
      }
    }
    return found;
  };
  std::vector<FamilyIndex> ready = families_where(false);
  for (std::size_t next = 0; next < ready.size(); ++next) {
    for (const EntityIndex child : data.children(ready[next])) {
      if (const FamilyIndex below = family_of[child]; below != no_family && --waiting[below] == 0) {
        ready.push_back(below);
      }
    }
  }
  return families_where(true);
}

}  // namespace

std::vector<EntityIndex> find_cycle(const HierarchyData& data) {
  const FamilyIndex families = linked_family_count(data);
  if (is_in_order(data, families)) {
    return {};
  }
  const std::vector<FamilyIndex> unreachable = unreachable_families(data, families);
  if (unreachable.empty()) {
    return {};
  }
  // Every unreachable parent has another above it, so a long enough climb ends on a cycle.
  std::vector<EntityIndex> above(data.entity_count(), no_parent);
  for (const FamilyIndex family : unreachable) {
    for (const EntityIndex child : data.children(family)) {
      above[child] = data.parents[family];
    }
  }
  EntityIndex start = data.parents[unreachable.front()];
  for (std::size_t step = 0; step < unreachable.size(); ++step) {
    start = above[start];
  }
  std::vector<EntityIndex> cycle{start};
  while (above[cycle.back()] != start) {
    cycle.push_back(above[cycle.back()]);
  }
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  return cycle;
}

std::string describe_cycle(std::int64_t length,
                           const std::function<std::string(std::int64_t)>& name_at) {
  constexpr std::int64_t shown_at_each_end = 4;
  const bool is_long = length > 2 * shown_at_each_end + 2;
  std::string chain;
  for (std::int64_t at = 0; at < length; ++at) {
    if (is_long && at == shown_at_each_end) {
      chain += fmt::format("({} more) -> ", length - 2 * shown_at_each_end);
      at = length - shown_at_each_end;
    }
    chain += abridged(name_at(at)) + " -> ";
  }
  const std::string first = name_at(0);
  return fmt::format("{} is its own ancestor: {}{}; remove one of these links", in_quotes(first),
                     chain, abridged(first));
}

}  // namespace kinplace::detail
