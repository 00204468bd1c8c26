// Random hierarchies. Every rank knows all of one, to check results, but passes only its own part.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include <kinplace/runtime.hpp>

#include "world.hpp"

namespace kinplace::test {

struct Scattered {
  std::vector<EntityId> ids;  ///< The ids are unsorted, and span the range of the type.
  std::vector<int> owners;
  // The links of each entity, as positions in `ids`.
  std::vector<std::vector<int>> parents;
  std::vector<std::vector<int>> neighbours;

  /// Places `count` entities on random ranks, with no links.
  Scattered(unsigned seed, int count) : parents(count), neighbours(count) {
    std::mt19937_64 random(seed);
    for (int i = 0; i < count; ++i) {
      ids.push_back(static_cast<EntityId>(random()));
      owners.push_back(static_cast<int>(random() % world_size()));
      positions_[ids.back()] = i;
    }
  }

  /// Gives most entities parents among the `reach` before them, and some neighbours.
  Scattered& link(unsigned seed, unsigned most_parents, int reach, unsigned most_neighbours = 0) {
    std::mt19937 random(seed);
    for (int i = 1; i < count(); ++i) {
      for (auto left = random() % 50 == 0 ? 0 : 1 + random() % most_parents; left > 0; --left) {
        parents[i].push_back(i - 1 - static_cast<int>(random() % std::min(i, reach)));
      }
      for (auto left = random() % (most_neighbours + 1); left > 0; --left) {
        neighbours[i].push_back(static_cast<int>(random() % count()));
      }
    }
    return *this;
  }

  [[nodiscard]] int count() const { return static_cast<int>(ids.size()); }
  [[nodiscard]] int position(EntityId id) const { return positions_.at(id); }

  [[nodiscard]] std::vector<Link> links(const std::vector<std::vector<int>>& lists,
                                        std::span<const EntityId> from) const {
    std::vector<Link> all;
    for (const EntityId id : from) {
      for (const int other : lists[position(id)]) {
        all.push_back({id, ids[other]});
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<EntityId> own_ids() const {
    std::vector<EntityId> own;
    for (int i = 0; i < count(); ++i) {
      if (owners[i] == world_rank()) {
        own.push_back(ids[i]);
      }
    }
    return own;
  }

  [[nodiscard]] Distribution distribute() const {
    const std::vector<EntityId> own = own_ids();
    return {MPI_COMM_WORLD, own, links(parents, own), links(neighbours, own)};
  }

  /// Returns the elements of `all` that belong to the entities in `some`.
  template <class T>
  [[nodiscard]] std::vector<T> pick(const std::vector<T>& all,
                                    std::span<const EntityId> some) const {
    std::vector<T> picked;
    picked.reserve(some.size());
    for (const EntityId id : some) {
      picked.push_back(all[position(id)]);
    }
    return picked;
  }

 private:
  std::map<EntityId, int> positions_;
};

/// Returns values of either sign, spread over `decades`. Every third cancels the one before it.
inline std::vector<double> awkward_values(unsigned seed, std::size_t count, double decades) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double scale = std::pow(10.0, unit(random) * decades / 2);
    values[i] = i % 3 == 2 ? -values[i - 1] : unit(random) * scale;
  }
  return values;
}

/// Returns the values' bits, so that comparisons tell -0 from +0 and equate NaN with NaN.
inline std::vector<std::uint64_t> bits_of(const std::vector<double>& values) {
  std::vector<std::uint64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), std::bit_cast<std::uint64_t, double>);
  return bits;
}

inline constexpr std::array all_ops{Op::sum, Op::min, Op::max, Op::mean};

}  // namespace kinplace::test
