#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/coarsening.hpp"

namespace kinplace::detail {
namespace {

/// A vertex's place among the nets, and a hash of what it must share with those that it joins.
struct Traits {
  std::uint64_t likeness : 61;
  bool has_siblings : 1;
  bool is_leaf : 1;
  bool is_isolated : 1;

  [[nodiscard]] std::uint64_t bundle() const { return std::uint64_t{likeness} << 1 | 1; }
};

/// Calls visit(pins, weight, is_link) for the net of each family's children, and for the link from
/// its first child to its parent.
template <class Visit>
void for_each_tie(const Level& level, const Visit& visit) {
  for (Index family = 0; family < level.family_count(); ++family) {
    const std::span<const std::int32_t> members = level.members[family];
    if (members.size() > 1) {
      visit(members, level.weights[family], false);
    }
    if (const std::array link{members[0], level.parent(family)}; link[1] != Level::none) {
      visit(std::span<const std::int32_t>(link), level.weights[family], true);
    }
  }
}

/// Collective. Returns the traits of the own vertices and the ghosts.
std::vector<Traits> find_traits(const Level& level) {
  using Degrees = std::array<std::uint8_t, 2>;  // in nets and in links, counted up to 2
  const auto add = [](Degrees a, Degrees b) {
    return Degrees{std::min<std::uint8_t>(a[0] + b[0], 2), std::min<std::uint8_t>(a[1] + b[1], 2)};
  };
  auto degrees = level.comm->together([&] { return std::vector<Degrees>(level.ghosts.count()); });
  for_each_tie(level, [&](auto pins, Weight, bool is_link) {
    for (const std::int32_t pin : pins) {
      degrees[pin][is_link] += degrees[pin][is_link] < 2 ? 1 : 0;
    }
  });
  level.ghosts.collect(degrees, add);
  auto traits = level.comm->together([&] { return std::vector<Traits>(degrees.size()); });
  const Vertices& vertices = level.vertices;
  for (std::int32_t vertex = 0; vertex < vertices.count(); ++vertex) {
    const auto [nets, links] = degrees[vertex];
    const std::uint64_t likeness = scramble(vertices.at(Vertices::kind, vertex)) +
                                   2 * vertices.at(Vertices::previous_node, vertex) + int{nets > 0};
    traits[vertex] = {likeness, nets > 0, (nets > 0 ? nets : links) == 1, nets + links == 0};
  }
  level.ghosts.spread(traits);
  return traits;
}

constexpr VertexKey no_target = std::numeric_limits<VertexKey>::min();

/// Gives the leaves among some pins of a net the vertex that they should join. That is the one
/// other pin if they `may_join_it`, and else a random leaf, which spreads the clusters over the
/// ranks. A target's key is complemented for a leaf that is unlike it, and can only be bundled
/// beside it.
void aim_leaves(const Ghosts& ghosts, const std::vector<Traits>& traits,
                std::span<const std::int32_t> pins, bool is_link, bool may_join_it,
                std::vector<VertexKey>& targets) {
  const auto is_leaf = [&](std::int32_t pin) {
    return traits[pin].is_leaf && traits[pin].has_siblings != is_link;
  };
  const std::size_t leaves = std::ranges::count_if(pins, is_leaf);
  if (leaves == 0) {
    return;
  }
  const bool wants_leaf = !may_join_it || leaves + 1 != pins.size();
  std::size_t at = (scramble(ghosts.key(pins[0])) >> 32) * pins.size() >> 32;
  while (is_leaf(pins[at]) != wants_leaf) {
    at = at + 1 == pins.size() ? 0 : at + 1;
  }
  const VertexKey anchor = ghosts.key(pins[at]);
  for (const std::int32_t pin : pins) {
    if (pin != pins[at] && is_leaf(pin)) {
      targets[pin] = traits[pin].likeness == traits[pins[at]].likeness ? anchor : ~anchor;
    }
  }
}

/// Collective. Returns the target of each leaf. A large net is taken in stretches, so that its
/// leaves do not all go to one rank.
std::vector<VertexKey> find_leaf_targets(const Level& level, const std::vector<Traits>& traits) {
  constexpr std::size_t stretch = 2048;
  auto targets = level.comm->together([&] { return std::vector(traits.size(), no_target); });
  for_each_tie(level, [&](std::span<const std::int32_t> pins, Weight, bool is_link) {
    for (std::size_t first = 0; first < pins.size(); first += stretch) {
      aim_leaves(level.ghosts, traits, pins.subspan(first, std::min(stretch, pins.size() - first)),
                 is_link, pins.size() <= stretch, targets);
    }
  });
  level.ghosts.collect(targets, std::ranges::max);
  return targets;
}

/// Collective.
void peel(const Level& level, const std::vector<Traits>& traits, Clusters& clusters) {
  const std::vector<VertexKey> targets = find_leaf_targets(level, traits);
  level.comm->together([&] {
    for (std::int32_t vertex = 0; vertex < level.vertices.count(); ++vertex) {
      if (const VertexKey target = targets[vertex]; target != no_target) {
        // Light subtrees are bundled apart from heavy ones, since more of them fit beside their
        // parents.
        const std::int64_t heft = target < 0 ? std::ilogb(clusters.size(vertex) + 1e-12F) / 3 : 0;
        clusters.ask(vertex, {target < 0 ? ~target : target, target >= 0,
                              traits[vertex].bundle() + 1024 * heft});
      } else if (traits[vertex].is_isolated) {
        clusters.ask(vertex, {key_of(level.comm->rank(), 0), false, ~traits[vertex].bundle() | 1});
      }
    }
  });
}

/// How strongly a vertex is tied to another that it may join.
struct Tie {
  std::int32_t rank;
  std::int32_t row;
  float strength;
};

/// Returns to how many of a net's pins each is tied. In a larger net those are its neighbours in
/// the list, so that memory stays in proportion to the pins.
std::size_t most_ties_per_pin(const Level& level) {
  const std::size_t budget = std::max<std::size_t>(4 * level.members.items.size(), 1 << 23);
  std::size_t most = 32;
  const auto ties = [&] {
    std::size_t count = 0;
    for (Index family = 0; family < level.family_count(); ++family) {
      count += level.members[family].size() * std::min(level.members[family].size() - 1, most);
    }
    return count;
  };
  while (ties() > budget) {
    most /= 2;
  }
  return most;
}

/// Calls visit(from, to, strength) for the ties between like vertices, in both directions.
template <class Visit>
void for_each_pair(const Level& level, const std::vector<Traits>& traits, std::size_t most,
                   const Visit& visit) {
  for_each_tie(level, [&](std::span<const std::int32_t> pins, Weight weight, bool is_link) {
    const std::size_t size = pins.size();
    const float strength = static_cast<float>(weight) / static_cast<float>(size - 1);
    for (std::size_t first = 0; first + 1 < size; ++first) {
      const std::size_t end = size - 1 <= most ? size : std::min(first + 1 + most / 2, size);
      const Traits own = traits[pins[first]];
      for (std::size_t second = first + 1; second < end && own.has_siblings != is_link; ++second) {
        if (own.likeness == traits[pins[second]].likeness) {
          visit(pins[first], pins[second], strength);
          visit(pins[second], pins[first], strength);
        }
      }
    }
  });
}

/// Collective. Returns the ties of each own vertex.
Lists<Tie> list_ties(const Level& level, const std::vector<Traits>& traits) {
  const Communicator& comm = *level.comm;
  const Ghosts& ghosts = level.ghosts;
  const std::size_t most = most_ties_per_pin(level);
  const auto tie_to = [&](std::int32_t vertex, float strength) {
    return Tie{rank_of(ghosts.key(vertex)), row_in(ghosts.key(vertex)), strength};
  };
  using Letter = std::pair<std::int32_t, Tie>;
  const Mail<Letter> arrived = exchange_mail(comm, comm.together([&] {
    Mail<Letter> mail(comm.size());
    for_each_pair(level, traits, most, [&](std::int32_t from, std::int32_t to, float strength) {
      if (from >= ghosts.own_count()) {
        mail[rank_of(ghosts.key(from))].emplace_back(row_in(ghosts.key(from)),
                                                     tie_to(to, strength));
      }
    });
    return mail;
  }));
  return comm.together([&] {
    return Lists<Tie>(ghosts.own_count(), [&](const auto& add) {
      for_each_pair(level, traits, most, [&](std::int32_t from, std::int32_t to, float strength) {
        if (from < ghosts.own_count()) {
          add(from, tie_to(to, strength));
        }
      });
      for (const std::vector<Letter>& letters : arrived) {
        std::ranges::for_each(letters, [&](const Letter& one) { add(one.first, one.second); });
      }
    });
  });
}

/// Lets each vertex that is still alone join the cluster with the best rating.
class Rater {
 public:
  Rater(const Level& level, const ClusteringTerms& terms, float mean_size, Clusters& clusters)
      : rank_(level.comm->rank()),
        terms_(terms),
        mean_size_(mean_size),
        clusters_(clusters),
        strengths_(level.vertices.count()) {}

  void run(Lists<Tie>& ties, const std::vector<Traits>& traits) {
    // The order is random within windows, whose data stay in the cache.
    constexpr std::int32_t window = 1 << 12;
    const auto count = static_cast<std::int32_t>(ties.count());
    for (std::int32_t first = 0; first < count; first += window) {
      const auto step = static_cast<std::int32_t>(scramble(terms_.seed + first) % window | 1);
      for (std::int32_t at = 0; at < window; ++at) {
        const std::int32_t offset = at * step % window;
        const std::int32_t vertex = first + (offset ^ offset >> 6);
        if (vertex < count && clusters_.is_alone(vertex)) {
          choose(vertex, ties[vertex], traits[vertex]);
        }
      }
    }
  }

 private:
  struct Choice {
    float appeal = 0;
    VertexKey target = Level::none;

    void offer(float other_appeal, VertexKey other) {
      *this = other_appeal > appeal ? Choice{other_appeal, other} : *this;
    }
  };

  /// Tosses a coin that all ranks agree on. Only a vertex that is not anchored joins a cluster of
  /// another rank, and only an anchored vertex's, so the target of a wish never leaves its rank.
  [[nodiscard]] bool is_anchored(VertexKey key) const {
    return (scramble(key + terms_.seed) & 1) != 0;
  }

  /// Strong ties and light clusters are best, and chance decides among equals.
  [[nodiscard]] float appeal(float strength, float size, VertexKey key) const {
    const auto chance = static_cast<float>((key + terms_.seed) * 0x9e3779b97f4a7c15 >> 54);
    return strength * strength / (size + mean_size_) * (1 + chance * 1e-6F);
  }

  void rate_own(std::int32_t vertex, std::span<const Tie> ties) {
    for (const Tie& tie : ties) {
      if (const std::int32_t cluster = clusters_.of(tie.row); cluster != Level::none) {
        strengths_[cluster] += tie.strength;
      }
    }
    for (const Tie& tie : ties) {
      const std::int32_t cluster = clusters_.of(tie.row);
      if (cluster != Level::none && strengths_[cluster] > 0) {
        const float strength = std::exchange(strengths_[cluster], 0);
        const VertexKey key = key_of(rank_, cluster);
        (clusters_.fits(cluster, clusters_.size(vertex)) ? best_ : refused_)
            .offer(appeal(strength, clusters_.size(cluster), key + vertex), key);
      }
    }
  }

  void rate_others(std::int32_t vertex, std::span<Tie> ties) {
    std::ranges::sort(ties, {}, [](const Tie& tie) { return key_of(tie.rank, tie.row); });
    const bool stays = is_anchored(key_of(rank_, vertex));
    for (auto tie = ties.begin(); tie != ties.end();) {
      const VertexKey key = key_of(tie->rank, tie->row);
      float strength = 0;
      for (; tie != ties.end() && key_of(tie->rank, tie->row) == key; ++tie) {
        strength += tie->strength;
      }
      (!stays && is_anchored(key) ? best_ : out_of_reach_)
          .offer(appeal(strength, 2 * mean_size_, key + vertex), key);
    }
  }

  void choose(std::int32_t vertex, std::span<Tie> ties, Traits traits) {
    // A vertex waits for a much better partner on another rank, which may ask for it.
    constexpr float worth_waiting = 4;
    best_ = refused_ = out_of_reach_ = {};
    const auto others = std::ranges::partition(ties, [&](Tie tie) { return tie.rank == rank_; });
    rate_own(vertex, ties.first(ties.size() - others.size()));
    rate_others(vertex, others);
    const bool is_forced = terms_.stalls >= 2;
    if (best_.target != Level::none &&
        (is_forced || worth_waiting * best_.appeal >= out_of_reach_.appeal)) {
      clusters_.ask(vertex, {best_.target, true, is_forced ? traits.bundle() : 0});
    } else if (traits.is_isolated || terms_.stalls >= 3) {
      clusters_.ask(vertex, {key_of(rank_, 0), false, ~traits.bundle() | 1});
    } else if (is_forced && refused_.target != Level::none) {
      clusters_.ask(vertex, {refused_.target, false, traits.bundle()});
    }
  }

  int rank_;
  const ClusteringTerms& terms_;
  float mean_size_;
  Clusters& clusters_;
  std::vector<float> strengths_;
  Choice best_;
  Choice refused_;
  Choice out_of_reach_;
};

}  // namespace

FoundClusters find_clusters(const Level& level, ClusteringTerms terms) {
  const Communicator& comm = *level.comm;
  const std::vector<Traits> traits = find_traits(level);
  std::array<std::int64_t, 2> counts{level.vertices.count(), 0};
  for (std::int32_t vertex = 0; vertex < level.vertices.count(); ++vertex) {
    const bool is_loose = traits[vertex].is_leaf || traits[vertex].is_isolated;
    counts[1] += is_loose && 2 * terms.sizes[vertex] <= terms.peeling_cap ? 1 : 0;
  }
  combine_all(comm, counts);
  const bool peels = terms.stalls == 0 && 8 * counts[1] >= counts[0];
  const float cap = peels ? terms.peeling_cap : terms.cap;
  const int grades = peels && level.has_parents ? 5 : 1;
  Clusters clusters =
      comm.together([&] { return Clusters(comm, std::move(terms.sizes), cap, grades); });
  if (peels) {
    peel(level, traits, clusters);
  } else {
    Lists<Tie> ties = list_ties(level, traits);
    const float mean_size = 1 / static_cast<float>(counts[0]);
    comm.together([&] { Rater(level, terms, mean_size, clusters).run(ties, traits); });
  }
  return {std::move(clusters).finish(), peels, cap};
}

}  // namespace kinplace::detail
