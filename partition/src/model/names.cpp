#include "model/names.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "model/prefetch.hpp"
#include "model/threads.hpp"
#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {

void NameIndex::allocate(EntityIndex names) {
  slots_.resize(static_cast<std::size_t>(names) * 13 / 8 + 1);
}

std::size_t NameIndex::home(std::uint64_t hash) const {
  return (hash >> 32) * slots_.size() >> 32;
}

template <class Names>
std::size_t NameIndex::probe(std::string_view name, std::uint64_t hash, const Names& names) const {
  for (std::size_t at = home(hash);; at = at + 1 == slots_.size() ? 0 : at + 1) {
    const Slot slot = slots_[at];
    if (slot.position == not_found ||
        (slot.tag == static_cast<std::uint32_t>(hash) && names.name(slot.position) == name)) {
      return at;
    }
  }
}

template <class Names, class Visit>
void NameIndex::for_each_hash(const Names& names, EntityIndex begin, EntityIndex end,
                              Visit visit) const {
  std::array<std::uint64_t, 64> hashes{};
  while (begin < end) {
    const auto count = std::min<EntityIndex>(end - begin, hashes.size());
    for (EntityIndex at = 0; at < count; ++at) {
      hashes[at] = hash_(names.name(begin + at));
      __builtin_prefetch(&slots_[home(hashes[at])]);
    }
    for (EntityIndex at = 0; at < count; ++at) {
      visit(begin + at, hashes[at]);
    }
    begin += count;
  }
}

NameIndex::NameIndex(const HierarchyData& data) {
  allocate(data.entity_count());
  for_each_hash(data, 0, data.entity_count(), [&](EntityIndex entity, std::uint64_t hash) {
    slots_[probe(data.name(entity), hash, data)] = {static_cast<std::uint32_t>(hash), entity};
  });
}

EntityIndex NameIndex::claim(EntityIndex at, std::uint64_t hash, const NameList& names) {
  const Slot mine{static_cast<std::uint32_t>(hash), at};
  for (std::size_t place = home(hash);; place = place + 1 == slots_.size() ? 0 : place + 1) {
    const std::atomic_ref slot(slots_[place]);
    Slot held = slot.load(std::memory_order_relaxed);
    if (held.position == not_found &&
        slot.compare_exchange_strong(held, mine, std::memory_order_relaxed)) {
      return at;
    }
    if (held.tag == mine.tag && names.name(held.position) == names.name(at)) {
      return held.position;
    }
  }
}

NameIndex::NameIndex(NameList& names, std::vector<EntityIndex>& positions, int threads,
                     NameHash hasher)
    : hash_(hasher) {
  allocate(names.size());
  positions.resize(names.size());
  for_ranges(names.size(), threads, [&](EntityIndex begin, EntityIndex end) {
    for_each_hash(names, begin, end, [&](EntityIndex at, std::uint64_t hash) {
      positions[at] = claim(at, hash, names);
    });
  });
  if (std::ranges::adjacent_find(positions, std::greater_equal{}) != positions.end()) {
    remove_repeats(names, positions, threads);
  }
}

void NameIndex::remove_repeats(NameList& names, std::vector<EntityIndex>& positions, int threads) {
  std::vector<EntityIndex> kept_as(names.size(), not_found);
  EntityIndex kept = 0;
  for (EntityIndex at = 0; at < names.size(); ++at) {
    EntityIndex& position = kept_as[positions[at]];
    if (position == not_found) {
      // Closing the gap overwrites only names and offsets that were visited already.
      const std::string_view name = names.name(at);
      std::memmove(names.arena.data() + names.offsets[kept], name.data(), name.size());
      names.offsets[kept + 1] = names.offsets[kept] + std::ssize(name);
      position = kept++;
    }
    positions[at] = position;
  }
  names.offsets.resize(kept + 1);
  names.offsets.shrink_to_fit();
  names.arena.resize(names.offsets.back());
  names.arena.shrink_to_fit();
  for_ranges(slots_.size(), threads, [&](std::size_t begin, std::size_t end) {
    for (Slot& slot : std::span(slots_).subspan(begin, end - begin)) {
      slot.position = slot.position == not_found ? not_found : kept_as[slot.position];
    }
  });
}

template <class Names>
EntityIndex NameIndex::find(std::string_view name, const Names& names) const {
  return slots_[probe(name, hash_(name), names)].position;
}
template EntityIndex NameIndex::find(std::string_view, const NameList&) const;
template EntityIndex NameIndex::find(std::string_view, const HierarchyData&) const;

EntityIndex NameIndex::likely_position(std::uint64_t hash) const {
  std::size_t at = home(hash);
  while (slots_[at].position != not_found && slots_[at].tag != static_cast<std::uint32_t>(hash)) {
    at = at + 1 == slots_.size() ? 0 : at + 1;
  }
  return slots_[at].position;
}

std::vector<EntityIndex> NameIndex::find_all(NameSpan wanted, const NameList& names,
                                             int threads) const {
  std::vector<EntityIndex> positions(wanted.size());
  for_ranges(wanted.size(), threads, [&](EntityIndex begin, EntityIndex end) {
    for_each_hash(wanted, begin, end, [&](EntityIndex at, std::uint64_t hash) {
      positions[at] = likely_position(hash);
    });
    // A name's offset and text are two more cache misses, which a second pass can overlap.
    const auto likely = std::span(positions).first(end);
    for (EntityIndex at = begin; at < end; ++at) {
      constexpr EntityIndex step = 12;
      prefetch_ahead(names.offsets, likely, at, std::size_t{2} * step);
      if (end - at > step && likely[at + step] != not_found) {
        __builtin_prefetch(names.name(likely[at + step]).data());
      }
      const std::string_view name = wanted.name(at);
      if (likely[at] != not_found && names.name(likely[at]) != name) {
        positions[at] = slots_[probe(name, hash_(name), names)].position;
      }
    }
  });
  return positions;
}

struct EntityLookup::Tables {
  NameIndex index;
  OtherForms other_forms{};
};

std::optional<EntityIndex> EntityLookup::find(std::string_view name) {
  const HierarchyData& data = hierarchy_.data();
  if (expected_ < data.entity_count() && data.name(expected_) == name) {
    return expected_++;
  }
  if (!tables_) {
    tables_ = std::make_shared<Tables>(Tables{NameIndex(data)});
    tables_->other_forms.add_all(data, data.name_arena, data.entity_count());
  }
  const EntityIndex entity = tables_->other_forms.find(
      name, [&](std::string_view form) { return tables_->index.find(form, data); });
  if (entity == not_found) {
    return std::nullopt;
  }
  expected_ = entity + 1;
  return entity;
}

}  // namespace kinplace::detail
