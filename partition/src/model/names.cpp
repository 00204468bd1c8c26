#include "model/names.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/hierarchy_data.hpp"

namespace kinplace::detail {
namespace {

std::uint64_t hash_of(std::string_view name) {
  return XXH3_64bits(name.data(), name.size());
}

}  // namespace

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
      hashes[at] = hash_of(names.name(begin + at));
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

NameIndex::NameIndex(NameList& names, std::vector<EntityIndex>& positions) {
  allocate(names.size());
  positions.clear();
  positions.reserve(names.size());
  EntityIndex kept = 0;
  for_each_hash(names, 0, names.size(), [&](EntityIndex at, std::uint64_t hash) {
    const std::string_view name = names.name(at);
    Slot& slot = slots_[probe(name, hash, names)];
    if (slot.position == not_found) {
      // Closing the gap overwrites only names and offsets that were visited already.
      if (kept < at) {
        std::memmove(names.arena.data() + names.offsets[kept], name.data(), name.size());
        names.offsets[kept + 1] = names.offsets[kept] + std::ssize(name);
      }
      slot = {static_cast<std::uint32_t>(hash), kept++};
    }
    positions.push_back(slot.position);
  });
  if (kept < names.size()) {
    names.offsets.resize(kept + 1);
    names.offsets.shrink_to_fit();
    names.arena.resize(names.offsets.back());
    names.arena.shrink_to_fit();
  }
}

EntityIndex NameIndex::find(std::string_view name, const HierarchyData& data) const {
  return slots_[probe(name, hash_of(name), data)].position;
}

std::vector<EntityIndex> NameIndex::find_all(const NameList& wanted, const NameList& names,
                                             int threads) const {
  std::vector<EntityIndex> positions(wanted.size());
  const auto find_range = [&](const tbb::blocked_range<EntityIndex>& range) {
    for_each_hash(wanted, range.begin(), range.end(), [&](EntityIndex at, std::uint64_t hash) {
      positions[at] = slots_[probe(wanted.name(at), hash, names)].position;
    });
  };
  const tbb::blocked_range<EntityIndex> all(0, wanted.size(), 1 << 16);
  if (threads == 1 || !all.is_divisible()) {
    find_range(all);
    return positions;
  }
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute([&] {
    tbb::parallel_for(all, find_range);
  });
  return positions;
}

std::optional<EntityIndex> EntityLookup::find(std::string_view name) {
  const HierarchyData& data = hierarchy_.data();
  if (expected_ < data.entity_count() && data.name(expected_) == name) {
    return expected_++;
  }
  if (!index_) {
    index_.emplace(data);
  }
  const EntityIndex entity = index_->find(name, data);
  if (entity == not_found) {
    return std::nullopt;
  }
  expected_ = entity + 1;
  return entity;
}

}  // namespace kinplace::detail
