#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "mpi/all_to_all.hpp"
#include "planning/ghosts.hpp"
#include "runtime/block_data.hpp"

namespace kinplace::detail {

[[nodiscard]] inline VertexKey key_of_entity(const BlockData& blocks, EntityId entity) {
  const int rank = blocks.owner(entity);
  return key_of(rank, entity - blocks.firsts[rank]);
}

/// Collective. Returns the values of any `entities`, given those of the own ones.
template <class T>
[[nodiscard]] std::vector<T> values_of(const BlockData& blocks, std::span<const EntityId> entities,
                                       const std::vector<T>& own) {
  Ghosts ghosts(blocks.comm, blocks.block.entity_count());
  std::vector<T> found;
  std::vector<T> values;
  blocks.comm.together([&] {
    found.reserve(entities.size());
    for (const EntityId entity : entities) {
      found.push_back(ghosts.number(key_of_entity(blocks, entity)));
    }
    values = own;
  });
  ghosts.connect();
  ghosts.spread(values);
  std::ranges::transform(found, found.begin(), [&](T number) { return values[number]; });
  return found;
}

/// Says which rank collects each parent's children, and in which row. That is the parent's own
/// rank, unless some ranks would get far more than their share, as where a file lists the parents
/// first. The parents are then dealt to the ranks in turn.
class FamilyHomes {
 public:
  /// Collective.
  explicit FamilyHomes(const BlockData& blocks) : blocks_(blocks), ranks_(blocks.comm.size()) {
    constexpr std::size_t sample_step = 17;
    auto links = blocks.comm.together([&] { return std::vector<std::int64_t>(ranks_); });
    for (std::size_t link = 0; link < blocks.parents.items.size(); link += sample_step) {
      ++links[blocks.owner(blocks.parents.items[link])];
    }
    combine_all(blocks.comm, links);
    is_dealt_ = 2 * std::ranges::max(links) * ranks_ > 3 * std::reduce(links.begin(), links.end());
  }

  [[nodiscard]] VertexKey of(EntityId parent) const {
    return is_dealt_ ? key_of(static_cast<int>(parent % ranks_), parent / ranks_)
                     : key_of_entity(blocks_, parent);
  }
  [[nodiscard]] Index row_count() const {
    return is_dealt_ ? blocks_.firsts.back() / ranks_ + 1 : blocks_.block.entity_count();
  }

  /// Drops the empty rows of this rank's `lists`, and returns the parents of the others.
  template <class T>
  [[nodiscard]] std::vector<EntityId> keep_families(Lists<T>& lists) const {
    std::vector<EntityId> parents;
    for (Index row = 0; row < lists.count(); ++row) {
      if (!lists[row].empty()) {
        parents.push_back(is_dealt_ ? row * ranks_ + blocks_.comm.rank() : blocks_.first() + row);
      }
    }
    lists.offsets.erase(std::unique(lists.offsets.begin(), lists.offsets.end()),
                        lists.offsets.end());
    return parents;
  }

  /// Collective. Returns the weights of the parents' families, or nothing if all are 1.
  [[nodiscard]] std::vector<Weight> weights_of(std::span<const EntityId> parents) const {
    const bool are_given = blocks_.comm.combine(std::ssize(blocks_.parent_weights), MPI_MAX) > 0;
    return are_given ? values_of(blocks_, parents, blocks_.parent_weights) : std::vector<Weight>();
  }

 private:
  const BlockData& blocks_;
  Index ranks_;
  bool is_dealt_ = false;
};

}  // namespace kinplace::detail
