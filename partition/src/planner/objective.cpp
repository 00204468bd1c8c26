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

  [[nodiscard]] Weight reduce(Weight weight) const { return (weight + divisor - 1) / divisor; }
};

/// The ranking is exact where its costs fit in 62 bits. Elsewhere weights are rounded up to a
/// coarser unit until they do.
Ranking rank_splits_first(const HierarchyData& data) {
  constexpr Weight most = Weight{1} << 62;
  Weight common = 0;
  for (const Weight weight : data.family_weights) {
    common = std::gcd(common, weight);
  }
  for (Ranking ranking{.divisor = std::max<Weight>(common, 1)};; ranking.divisor *= 2) {
    Weight all_strays = 0;
    Weight all_pins = 1;
    for (FamilyIndex family = 0; family < data.family_count(); ++family) {
      const Weight weight = ranking.reduce(data.family_weights[family]);
      all_strays += data.parents[family] == no_parent ? 0 : weight;
      all_pins += weight * (std::ssize(data.children(family)) + 1);
    }
    ranking.split_factor = std::clamp<Weight>(most / all_pins, 1, all_strays + 1);
    if (ranking.split_factor > all_strays || ranking.divisor >= most / 2) {
      return ranking;
    }
  }
}

class FamilyNets {
 public:
  FamilyNets(const HierarchyData& data, const Labels& entities, std::size_t nets_per_family)
      : data_(data), entities_(entities), last_net_of_(entities.count, 0) {
    nets_.pins.reserve(nets_per_family * data.child_list.size() + data.parents.size());
  }

  void add(FamilyIndex family, EntityIndex parent, Weight weight) {
    if (parent != no_parent) {
      add_pin(parent);
    }
    for (const EntityIndex child : data_.children(family)) {
      add_pin(child);
    }
    nets_.close(weight);
    ++added_;
  }

  Hypergraph take() { return {entities_.sum(data_.weights), std::move(nets_)}; }

 private:
  void add_pin(EntityIndex entity) {
    const Vertex vertex = entities_.of[entity];
    if (vertex != unlabelled && std::exchange(last_net_of_[vertex], added_) != added_) {
      nets_.pins.push_back(vertex);
    }
  }

  const HierarchyData& data_;
  const Labels& entities_;
  NetList nets_;
  std::vector<std::uint32_t> last_net_of_;  ///< By vertex.
  std::uint32_t added_ = 1;
};

// The net with the parent costs splits + strays, so the one without adds the rest of the factor.
Hypergraph ranked_graph(const HierarchyData& data, const Labels& entities) {
  const Ranking ranking = rank_splits_first(data);
  FamilyNets nets(data, entities, 2);
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    const Weight weight = ranking.reduce(data.family_weights[family]);
    if (data.parents[family] == no_parent) {
      nets.add(family, no_parent, weight * ranking.split_factor);
    } else {
      nets.add(family, no_parent, weight * (ranking.split_factor - 1));
      nets.add(family, data.parents[family], weight);
    }
  }
  return nets.take();
}

}  // namespace

Hypergraph objective_graph(const HierarchyData& data, const Labels& entities, Measure measure) {
  if (measure == Measure::splits_then_strays) {
    return ranked_graph(data, entities);
  }
  FamilyNets nets(data, entities, 1);
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    nets.add(family, measure == Measure::traffic ? data.parents[family] : no_parent,
             data.family_weights[family]);
  }
  return nets.take();
}

}  // namespace kinplace::detail
