#include "model/draft.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/cycles.hpp"
#include "model/prefetch.hpp"
#include "model/scaling.hpp"

namespace kinplace::detail {
namespace {

/// Drops self-links, with which many exports mark a root. Beside another parent, one is a cycle.
void unlink_own_only_parents(HierarchyDraft& draft) {
  std::vector<std::size_t> loops;
  for (std::size_t link = 0; link < draft.link_parents.size(); ++link) {
    if (draft.link_parents[link] == draft.link_children[link]) {
      loops.push_back(link);
    }
  }
  if (loops.empty()) {
    return;
  }
  std::vector<bool> has_other_parent(draft.weights.size());
  for (std::size_t link = 0; link < draft.link_parents.size(); ++link) {
    const EntityIndex parent = draft.link_parents[link];
    if (parent != no_parent && parent != draft.link_children[link]) {
      has_other_parent[draft.link_children[link]] = true;
    }
  }
  for (const std::size_t link : loops) {
    if (!has_other_parent[draft.link_children[link]]) {
      draft.link_parents[link] = no_parent;
    }
  }
}

/// Groups the links into families with a counting sort by parent. Each kind of random access has a
/// loop of its own, so that it can be prefetched.
void add_linked_families(const HierarchyDraft& draft, HierarchyData& data) {
  const std::vector<EntityIndex>& parents = draft.link_parents;
  std::vector<std::int32_t> cursor(draft.weights.size());
  for (std::size_t link = 0; link < parents.size(); ++link) {
    prefetch_ahead(cursor, parents, link);
    if (parents[link] != no_parent) {
      ++cursor[parents[link]];
    }
  }
  std::int32_t links = 0;
  for (EntityIndex parent = 0; parent < std::ssize(cursor); ++parent) {
    if (cursor[parent] > 0) {
      links += std::exchange(cursor[parent], links);
      data.parents.push_back(parent);
      data.child_offsets.push_back(links);
    }
  }
  std::vector<std::int32_t> places(parents.size());
  for (std::size_t link = 0; link < parents.size(); ++link) {
    prefetch_ahead(cursor, parents, link);
    places[link] = parents[link] == no_parent ? -1 : cursor[parents[link]]++;
  }
  data.child_list.reserve(links + draft.group_members.size());
  data.child_list.resize(links);
  for (std::size_t link = 0; link < places.size(); ++link) {
    prefetch_ahead(data.child_list, places, link);
    if (places[link] >= 0) {
      data.child_list[places[link]] = draft.link_children[link];
    }
  }
}

void add_groups(const HierarchyDraft& draft, HierarchyData& data) {
  if (std::ssize(data.parents) + std::ssize(draft.group_weights) > max_count) {
    throw InputError(fmt::format("a hierarchy can have at most {} families", max_count));
  }
  const std::int64_t base = data.child_offsets.back();
  data.parents.resize(data.parents.size() + draft.group_weights.size(), no_parent);
  for (const std::int64_t offset : std::span(draft.group_offsets).subspan(1)) {
    data.child_offsets.push_back(base + offset);
  }
  data.child_list.insert(data.child_list.end(), draft.group_members.begin(),
                         draft.group_members.end());
}

void sort_children(HierarchyData& data) {
  const auto list = data.child_list.begin();
  auto kept = list;
  auto begin = list;
  for (std::int64_t& offset : std::span(data.child_offsets).subspan(1)) {
    const auto end = list + offset;
    auto distinct_end = end;
    if (std::adjacent_find(begin, end, std::greater_equal{}) != end) {
      std::sort(begin, end);
      distinct_end = std::unique(begin, end);
    }
    kept = kept == begin ? distinct_end : std::copy(begin, distinct_end, kept);
    offset = kept - list;
    begin = end;
  }
  data.child_list.erase(kept, data.child_list.end());
}

void require_no_cycle(const HierarchyDraft& draft, const HierarchyData& data,
                      const LinkLocator& locate) {
  const std::vector<EntityIndex> cycle = find_cycle(data);
  if (cycle.empty()) {
    return;
  }
  std::size_t link = 0;
  while (draft.link_children[link] != cycle[0] ||
         draft.link_parents[link] != cycle[1 % cycle.size()]) {
    ++link;
  }
  const auto name_at = [&](std::int64_t place) { return std::string(data.name(cycle[place])); };
  throw InputError((locate ? locate(link) : "") + describe_cycle(std::ssize(cycle), name_at));
}

void set_family_weights(const HierarchyDraft& draft, HierarchyData& data) {
  std::vector<double> given;
  given.reserve(data.parents.size());
  for (const EntityIndex parent : data.parents) {
    if (parent != no_parent) {
      given.push_back(parent < std::ssize(draft.family_weights) ? draft.family_weights[parent] : 1);
    }
  }
  given.insert(given.end(), draft.group_weights.begin(), draft.group_weights.end());
  ScaledWeights scaled = scale_weights(given, data.child_offsets);
  data.family_weights = std::move(scaled.weights);
  data.family_weight_places = scaled.places;
}

}  // namespace

void HierarchyDraft::leave_out_weight(EntityIndex entity, double load) {
  lacks_weight.resize(weights.size());
  lacks_weight[entity] = true;
  weights[entity] = load;
}

void HierarchyDraft::add_group(std::span<const EntityIndex> members, double weight) {
  if (!members.empty()) {
    group_members.insert(group_members.end(), members.begin(), members.end());
    group_offsets.push_back(std::ssize(group_members));
    group_weights.push_back(weight);
  }
}

void require_weight_count(std::int64_t count) {
  if (count < 1 || count > max_weights) {
    throw InputError(
        fmt::format("an entity can have from 1 to {} weights, not {}", max_weights, count));
  }
}

void set_entity_weights(std::vector<double> given, HierarchyData& data, const Peers& peers) {
  ScaledWeights scaled = scale_weights(given, {}, peers);
  data.weights = std::move(scaled.weights);
  data.weight_places = scaled.places;
  if (scaled.rounded) {
    data.given_weights = std::move(given);
  }
}

void add_weight_column(std::vector<WeightColumn>& further, std::string_view name,
                       std::vector<double> given, const Peers& peers) {
  const std::int64_t number = std::ssize(further) + 2;
  require_weight_count(number);
  std::vector<bool> lacks;
  for (std::size_t entity = 0; entity < given.size(); ++entity) {
    if (std::isnan(given[entity])) {
      lacks.resize(given.size());
      lacks[entity] = true;
      given[entity] = 0;
    }
  }
  ScaledWeights scaled = scale_weights(given, {}, peers);
  further.push_back({.name = name.empty() ? fmt::format("weight_{}", number) : std::string(name),
                     .weights = std::move(scaled.weights),
                     .places = scaled.places,
                     .given = scaled.rounded ? std::move(given) : std::vector<double>(),
                     .lacks = std::move(lacks)});
}

void move_entities(HierarchyDraft& draft, HierarchyData& data, const Peers& peers) {
  data.name_arena = std::move(draft.names.arena);
  data.name_offsets = std::move(draft.names.offsets);
  data.captions = std::move(draft.captions);
  data.weight_name = std::move(draft.weight_name);
  data.further_weights = std::move(draft.further_weights);
  data.lacks_weight = std::move(draft.lacks_weight);
  data.implied_count = draft.implied_count;
  set_entity_weights(std::move(draft.weights), data, peers);
}

Hierarchy constrained(const Peers& peers, const Hierarchy& block, ConstraintData constraints) {
  Hierarchy result(block, std::move(constraints));
  const std::vector<std::int64_t>& memory = result.constraint_data().memory;
  // The ranks' totals must pass the check that each rank's entities have passed.
  ConstraintData totals;
  totals.memory = peers.all(std::accumulate(memory.begin(), memory.end(), std::int64_t{0}));
  totals.finish(peers.size());
  return result;
}

Hierarchy assemble(HierarchyDraft draft, const LinkLocator& locate) {
  HierarchyData data;
  unlink_own_only_parents(draft);
  add_linked_families(draft, data);
  add_groups(draft, data);
  sort_children(data);
  move_entities(draft, data, Peers::alone());
  set_family_weights(draft, data);
  require_no_cycle(draft, data, locate);
  return {Hierarchy(std::move(data)), std::move(draft.constraints)};
}

Hierarchy with_weights(const Hierarchy& hierarchy, std::vector<double> weights,
                       std::vector<bool> is_estimate, const Peers& peers) {
  HierarchyData data = hierarchy.data();
  data.lacks_weight = std::move(is_estimate);
  data.given_weights.clear();
  data.weight_name = "weight";
  set_entity_weights(std::move(weights), data, peers);
  return {Hierarchy(std::move(data)), hierarchy.constraint_data()};
}

}  // namespace kinplace::detail
