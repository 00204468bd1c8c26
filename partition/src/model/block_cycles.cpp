#include "model/block_cycles.hpp"

#include <bit>
#include <iterator>
#include <limits>
#include <utility>

#include "model/cycles.hpp"
#include "partition/scramble.hpp"

namespace kinplace::detail {
namespace {

struct ChildCount {
  EntityIndex parent = no_parent;
  std::int32_t count = 0;
};

/// An ancestor, and a value for the path up to it.
struct Hop {
  EntityIndex to = no_parent;
  std::uint32_t value = 0;
};

constexpr std::uint32_t endless = std::numeric_limits<std::uint32_t>::max();

std::uint32_t add_depths(std::uint32_t own, std::uint32_t above) {
  return above == endless ? endless : std::min(own + above, endless - 1);
}

/// Gives entities levels from 0 to 16 as if at random. A quarter of each level goes on to the next.
int level_of(EntityIndex entity) {
  return std::countr_zero(static_cast<std::uint32_t>(scramble(entity))) / 2;
}

class CycleFinder {
 public:
  CycleFinder(const EntityBlocks& blocks, const HierarchyBlock& block)
      : blocks_(blocks), peers_(blocks.peers), block_(block), first_(blocks.first()) {}

  [[nodiscard]] bool is_in_order() const {
    bool has_earlier = false;
    bool has_later = false;
    for (EntityIndex own = 0; own < blocks_.names.size() && !(has_earlier && has_later); ++own) {
      for (const std::int64_t parent : parents_of(own)) {
        has_earlier = has_earlier || parent <= first_ + own;
        has_later = has_later || parent >= first_ + own;
      }
    }
    return !peers_.any(has_earlier) || !peers_.any(has_later);
  }

  /// Leaves in `inner_` the entities with children that are on or below a cycle, if there are any.
  [[nodiscard]] bool find_endless(std::span<const std::int32_t> child_counts) {
    for (EntityIndex own = 0; own < blocks_.names.size(); ++own) {
      if (child_counts[own] > 0 && !parents_of(own).empty()) {
        inner_.push_back(own);
        followed_.push_back(static_cast<EntityIndex>(parents_of(own).back()));
      }
    }
    do {
      measure_depths();
    } while (peers_.any(switch_parents(false)));
    switch_parents(true);
    std::size_t kept = 0;
    for (std::size_t at = 0; at < inner_.size(); ++at) {
      if (hops_[inner_[at]].value == endless) {
        inner_[kept] = inner_[at];
        followed_[kept++] = followed_[at];
      }
    }
    inner_.resize(kept);
    return peers_.any(kept > 0);
  }

  /// Describes the cycle that is reached from the lowest of `inner_`.
  [[nodiscard]] BlockCycle trace() {
    std::vector<EntityIndex> above(hops_.size(), no_parent);
    for (std::size_t at = 0; at < inner_.size(); ++at) {
      above[inner_[at]] = followed_[at];
      hops_[inner_[at]] = {followed_[at], static_cast<std::uint32_t>(first_ + inner_[at])};
    }
    for (std::int64_t left = peers_.sum(std::ssize(inner_)); left > 0; left /= 2) {
      jump(inner_, [](std::uint32_t one, std::uint32_t other) { return std::min(one, other); });
    }
    const auto start = static_cast<EntityIndex>(
        peers_.least(inner_.empty() ? blocks_.firsts.back() : first_ + inner_[0]));
    const auto lowest = static_cast<EntityIndex>(at(hops_, at(hops_, start).to).value);
    // After so many jumps, exactly the entities on cycles are pointed to.
    const std::vector<std::int32_t> arrivals = count_children(blocks_, targets(inner_));
    std::erase_if(inner_, [&](EntityIndex own) {
      return arrivals[own] == 0 || std::cmp_not_equal(hops_[own].value, lowest);
    });
    const std::int64_t length = peers_.sum(std::ssize(inner_));
    const auto name_at = [&](std::int64_t place) {
      EntityIndex entity = lowest;
      const bool goes_up = place < length - place;
      for (std::int64_t steps = goes_up ? place : length - place; steps > 0; --steps) {
        entity = goes_up ? at(above, entity) : below(above, entity);
      }
      return blocks_.name(entity);
    };
    return {lowest, at(above, lowest), describe_cycle(length, name_at)};
  }

 private:
  [[nodiscard]] std::span<const std::int64_t> parents_of(EntityIndex own) const {
    return {block_.parents.data() + block_.parent_offsets[own],
            block_.parents.data() + block_.parent_offsets[own + 1]};
  }

  template <class T>
  [[nodiscard]] T at(const std::vector<T>& values, EntityIndex entity) const {
    return fetch(peers_, blocks_.firsts, values, std::span(&entity, 1))[0];
  }

  /// Returns the one of all ranks' `inner_` that has `entity` above it.
  [[nodiscard]] EntityIndex below(const std::vector<EntityIndex>& above, EntityIndex entity) const {
    const auto found =
        std::ranges::find(inner_, entity, [&](EntityIndex own) { return above[own]; });
    return static_cast<EntityIndex>(peers_.most(found == inner_.end() ? 0 : first_ + *found));
  }

  [[nodiscard]] std::vector<EntityIndex> targets(std::span<const EntityIndex> entities) const {
    std::vector<EntityIndex> found(entities.size());
    std::ranges::transform(entities, found.begin(), [&](EntityIndex own) { return hops_[own].to; });
    return found;
  }

  /// Doubles the paths from these entities.
  template <class Combine>
  void jump(std::span<const EntityIndex> entities, const Combine& combine) {
    const std::vector<Hop> next = fetch(peers_, blocks_.firsts, hops_, targets(entities));
    for (std::size_t at = 0; at < entities.size(); ++at) {
      Hop& hop = hops_[entities[at]];
      hop = {next[at].to, combine(hop.value, next[at].value)};
    }
  }

  /// Sets each hop's value to the entity's depth along the followed parents.
  void measure_depths() {
    hops_.resize(blocks_.names.size());
    for (std::size_t at = 0; at < inner_.size(); ++at) {
      hops_[inner_[at]] = {followed_[at], 1};
    }
    std::vector<std::vector<EntityIndex>> by_level{inner_};
    while (peers_.any(!by_level.back().empty())) {
      by_level.push_back(climb(by_level.back(), static_cast<int>(by_level.size()) - 1));
    }
    for (by_level.pop_back(); !by_level.empty(); by_level.pop_back()) {
      jump(by_level.back(), add_depths);
    }
  }

  /// Extends the paths of `entities`, which have at least this level, to the next entity of a
  /// higher one. Of those whose paths go on, it keeps the ones of this level, and returns the
  /// others.
  std::vector<EntityIndex> climb(std::vector<EntityIndex>& entities, int level) {
    const auto has_ended = [this](EntityIndex own) { return hops_[own].to == no_parent; };
    const auto has_arrived = [&](EntityIndex own) {
      return has_ended(own) || level_of(hops_[own].to) > level;
    };
    std::vector<EntityIndex> climbing;
    std::ranges::remove_copy_if(entities, std::back_inserter(climbing), has_arrived);
    // Of the paths that can arrive, the shortest that is left always does in the next round.
    do {
      jump(climbing, add_depths);
    } while (peers_.any(std::erase_if(climbing, has_arrived) > 0));
    for (const EntityIndex own : std::exchange(climbing, {})) {
      hops_[own] = {no_parent, endless};
    }
    std::erase_if(entities, has_ended);
    const auto is_higher = [&](EntityIndex own) { return level_of(first_ + own) > level; };
    std::ranges::copy_if(entities, std::back_inserter(climbing), is_higher);
    std::erase_if(entities, is_higher);
    return climbing;
  }

  /// Lets entities follow a deeper parent, and returns whether any does. At the end, those on
  /// endless paths take the last parent that is on one too.
  bool switch_parents(bool is_end) {
    const auto may_switch = [&](EntityIndex own) {
      return parents_of(own).size() > 1 && (hops_[own].value == endless) == is_end;
    };
    std::vector<EntityIndex> parents;
    for (const EntityIndex own : inner_) {
      if (may_switch(own)) {
        parents.insert(parents.end(), parents_of(own).begin(), parents_of(own).end());
      }
    }
    const std::vector<Hop> heard = fetch(peers_, blocks_.firsts, hops_, parents);
    bool has_switched = false;
    for (std::size_t at = 0, link = 0; at < inner_.size(); ++at) {
      std::uint32_t depth = hops_[inner_[at]].value;
      for (std::size_t left = may_switch(inner_[at]) ? parents_of(inner_[at]).size() : 0; left > 0;
           --left, ++link) {
        if (heard[link].value >= depth) {
          depth = heard[link].value;
          followed_[at] = parents[link];
          has_switched = true;
        }
      }
    }
    return has_switched;
  }

  const EntityBlocks& blocks_;
  const Peers& peers_;
  const HierarchyBlock& block_;
  EntityIndex first_;
  /// The own entities that have parents and children, and the parent that each follows.
  std::vector<EntityIndex> inner_;
  std::vector<EntityIndex> followed_;
  std::vector<Hop> hops_;
};

}  // namespace

template <class Entity>
std::vector<std::int32_t> count_children(const EntityBlocks& blocks,
                                         const std::vector<Entity>& parents) {
  std::vector<std::int32_t> counts(blocks.names.size());
  in_batches(blocks.peers, std::ssize(parents), [&](std::int64_t begin, std::int64_t end) {
    std::vector<ChildCount> found(end - begin + 1);
    std::array<std::int32_t, 1024> recent{};
    std::int32_t size = 0;
    for (const Entity parent : std::span(parents).subspan(begin, end - begin)) {
      if (parent >= 0) {
        found[size].parent = static_cast<EntityIndex>(parent);
        std::int32_t& last = recent[code_of_item(parent) >> 22];
        last = found[last].parent == parent ? last : size;
        size += last == size ? 1 : 0;
        ++found[last].count;
      }
    }
    found.resize(size);
    const Delivery delivery(blocks.peers, size,
                            [&](std::size_t at) { return blocks.owner(found[at].parent); });
    for (const EntityIndex first = blocks.first();
         const auto [parent, count] : delivery.send(std::move(found))) {
      counts[parent - first] += count;
    }
  });
  return counts;
}
template std::vector<std::int32_t> count_children(const EntityBlocks&,
                                                  const std::vector<std::int32_t>&);
template std::vector<std::int32_t> count_children(const EntityBlocks&,
                                                  const std::vector<std::int64_t>&);

std::optional<BlockCycle> find_cycle(const EntityBlocks& blocks, const HierarchyBlock& block,
                                     std::span<const std::int32_t> child_counts) {
  CycleFinder finder(blocks, block);
  if (finder.is_in_order() || !finder.find_endless(child_counts)) {
    return std::nullopt;
  }
  return finder.trace();
}

}  // namespace kinplace::detail
