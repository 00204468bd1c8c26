#include "planner/objective.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kinplace::detail {
namespace {

/// Turns family weights into net weights for Measure::splits_then_strays.
struct Ranking {
  Weight divisor = 1;
  Weight split_factor = 1;  ///< What a split costs for each unit that a stray costs.
  bool is_rounded = false;

  [[nodiscard]] Weight reduce(Weight weight) const { return (weight + divisor - 1) / divisor; }
};

/// The ranking is exact where its costs fit in 62 bits. Elsewhere weights are rounded up to a
/// coarser unit until they do.
Ranking rank_splits_first(const Families& families) {
  constexpr Weight most = Weight{1} << 62;
  Weight common = 0;
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    common = std::gcd(common, families.weight(family));
  }
  for (Ranking ranking{.divisor = std::max<Weight>(common, 1)};; ranking.divisor *= 2) {
    Weight all_strays = 0;
    Weight all_pins = 1;
    for (FamilyIndex family = 0; family < families.count(); ++family) {
      const Weight weight = ranking.reduce(families.weight(family));
      all_strays += families.parent(family) == unlabelled ? 0 : weight;
      all_pins += weight * (std::ssize(families.children(family)) + 1);
    }
    ranking.split_factor = std::clamp<Weight>(most / all_pins, 1, all_strays + 1);
    if (ranking.split_factor > all_strays || ranking.divisor >= most / 2) {
      ranking.is_rounded = ranking.divisor > std::max<Weight>(common, 1);
      return ranking;
    }
  }
}

NetList reserve_nets(const Families& families, std::size_t nets_per_family) {
  NetList nets;
  nets.pins.reserve(nets_per_family * families.link_count() + families.count());
  nets.offsets.reserve(nets_per_family * families.count() + 1);
  nets.weights.reserve(nets_per_family * families.count());
  return nets;
}

void add_net(NetList& nets, Vertex parent, std::span<const Vertex> children, Weight weight) {
  if (parent != unlabelled) {
    nets.pins.push_back(parent);
  }
  nets.pins.insert(nets.pins.end(), children.begin(), children.end());
  nets.close(weight);
}

// The net with the parent costs splits + strays, so the one without adds the rest of the factor.
NetList ranked_nets(const Families& families) {
  const Ranking ranking = rank_splits_first(families);
  NetList nets = reserve_nets(families, 2);
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    const Weight weight = ranking.reduce(families.weight(family));
    const auto children = families.children(family);
    if (families.parent(family) == unlabelled) {
      add_net(nets, unlabelled, children, weight * ranking.split_factor);
    } else {
      add_net(nets, unlabelled, children, weight * (ranking.split_factor - 1));
      add_net(nets, families.parent(family), children, weight);
    }
  }
  return nets;
}

}  // namespace

Hypergraph objective_graph(const Families& families, Measure measure) {
  if (measure == Measure::splits_then_strays) {
    return {families.vertex_weights(), ranked_nets(families), families.rules()};
  }
  NetList nets = reserve_nets(families, 1);
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    add_net(nets, measure == Measure::traffic ? families.parent(family) : unlabelled,
            families.children(family), families.weight(family));
  }
  return {families.vertex_weights(), std::move(nets), families.rules()};
}

bool is_ranking_rounded(const Families& families) {
  return rank_splits_first(families).is_rounded;
}

Hypergraph traffic_between(const Families& families, const Labels& pieces) {
  // A loop of its own lets the scattered reads overlap.
  std::vector<Vertex> parents(families.count());
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    const Vertex parent = families.parent(family);
    parents[family] = parent == unlabelled ? unlabelled : pieces.of[parent];
  }
  NetList nets = reserve_nets(families, 1);
  std::vector<FamilyIndex> last_family_of(pieces.count, unlabelled);
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    const auto add_pin = [&](Vertex piece) {
      if (piece != unlabelled && std::exchange(last_family_of[piece], family) != family) {
        nets.pins.push_back(piece);
      }
    };
    add_pin(parents[family]);
    for (const Vertex child : families.children(family)) {
      add_pin(pieces.of[child]);
    }
    nets.close(families.weight(family));
  }
  return {pieces.sum(families.vertex_weights()), std::move(nets),
          contract(families.rules().get(), pieces)};
}

}  // namespace kinplace::detail
