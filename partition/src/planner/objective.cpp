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

/// Finds net weights that rank splits above strays. The ranking is exact if its costs fit in 62
/// bits. Otherwise weights are rounded up to a coarser unit until they do.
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
  nets.pins.items.reserve(nets_per_family * families.link_count() + families.count());
  nets.pins.offsets.reserve(nets_per_family * families.count() + 1);
  nets.weights.reserve(nets_per_family * families.count());
  return nets;
}

void add_net(NetList& nets, Vertex parent, std::span<const Vertex> children, Weight weight) {
  if (parent != unlabelled) {
    nets.pins.items.push_back(parent);
  }
  nets.pins.items.insert(nets.pins.items.end(), children.begin(), children.end());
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

/// Returns the two ends of the family's net, or twice the same where the net has one pin.
std::pair<Vertex, Vertex> ends_of(const Families& families, FamilyIndex family, Measure measure) {
  const auto children = families.children(family);
  const bool has_parent = measure == Measure::traffic && families.parent(family) != unlabelled;
  return {has_parent ? families.parent(family) : children.front(), children.back()};
}

/// Tells whether the nets make a plain graph that is worth its own layout. Those with rules, and
/// small ones and near-forests, go to methods that work on nets.
bool is_plain_graph(const Families& families, Measure measure) {
  constexpr Vertex few = 64;
  const std::int64_t vertices = families.vertex_count();
  if (families.rules() != nullptr || vertices < few || families.count() < vertices + vertices / 8) {
    return false;
  }
  const auto weight_of = [&](FamilyIndex family, FamilyIndex end) {
    Weight sum = 0;
    for (; family < end && sum <= most_plain_weight; ++family) {
      const bool has_parent = measure == Measure::traffic && families.parent(family) != unlabelled;
      const bool is_edge = std::ssize(families.children(family)) + int{has_parent} <= 2;
      sum += is_edge ? families.weight(family) : most_plain_weight + 1;
    }
    return std::min(sum, most_plain_weight + 1);
  };
  return sum_chunks(families.count(), light_chunk, weight_of) <= most_plain_weight;
}

RaggedArray<Arc> arcs_of(const Families& families, Measure measure) {
  const auto both_ways = [&](FamilyIndex family, const auto& emit) {
    const auto [a, b] = ends_of(families, family, measure);
    if (const auto weight = static_cast<std::int32_t>(families.weight(family));
        a != b && weight > 0) {
      emit(a, {b, weight});
      emit(b, {a, weight});
    }
  };
  return group_by_key<Arc>(families.vertex_count(), families.count(), families.link_count(),
                           both_ways);
}

}  // namespace

Hypergraph objective_graph(const Families& families, Measure measure) {
  if (measure == Measure::splits_then_strays) {
    return {families.vertices(), ranked_nets(families)};
  }
  if (is_plain_graph(families, measure)) {
    return {families.vertices(), arcs_of(families, measure)};
  }
  NetList nets = reserve_nets(families, 1);
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    add_net(nets, measure == Measure::traffic ? families.parent(family) : unlabelled,
            families.children(family), families.weight(family));
  }
  return {families.vertices(), std::move(nets)};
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
        nets.pins.items.push_back(piece);
      }
    };
    add_pin(parents[family]);
    for (const Vertex child : families.children(family)) {
      add_pin(pieces.of[child]);
    }
    nets.close(families.weight(family));
  }
  return {families.vertices().contract(pieces), std::move(nets)};
}

}  // namespace kinplace::detail
