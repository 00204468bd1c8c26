#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::detail {

/// A weight scaled to a whole number.
using Weight = std::int64_t;

inline constexpr EntityIndex no_parent = -1;

/// A further weight of every entity, such as a second phase's work. Plans balance each separately.
struct WeightColumn {
  std::string name;
  /// The user's weights times 10^places. Their sum is below 2^62.
  std::vector<Weight> weights;
  int places = 0;
  /// These two members are as `given_weights` and `lacks_weight` in HierarchyData.
  std::vector<double> given{};
  std::vector<bool> lacks{};
};

/// The flat arrays behind a Hierarchy. The sum of `weights`, and the sum over families of
/// weight * (children + 1), are both below 2^62, so no load, cost or gain can overflow.
struct HierarchyData {
  std::string name_arena;
  std::vector<std::int64_t> name_offsets{0};
  /// The text that the report shows beside each name, such as a DOT label. Entities past the end
  /// have none.
  std::vector<std::string> captions;

  std::string weight_name = "weight";
  /// The user's weights times 10^weight_places. The exponent is negative for very large weights.
  std::vector<Weight> weights;
  int weight_places = 0;
  /// The user's original weights. They are kept only if scaling rounded some weight.
  std::vector<double> given_weights;
  /// The weights after the first, where each entity has several.
  std::vector<WeightColumn> further_weights;
  /// For each entity, whether the file gave no weight for it. It is empty if no weight is missing.
  std::vector<bool> lacks_weight;
  /// The number of entities that the file names only as parents. They come last.
  EntityIndex implied_count = 0;

  std::vector<EntityIndex> parents;  ///< The parent of each family, or no_parent.
  /// The user's family weights times 10^family_weight_places.
  std::vector<Weight> family_weights;
  int family_weight_places = 0;
  std::vector<std::int64_t> child_offsets{0};
  std::vector<EntityIndex> child_list;

  [[nodiscard]] EntityIndex entity_count() const {
    return static_cast<EntityIndex>(weights.size());
  }
  [[nodiscard]] int weight_count() const { return 1 + static_cast<int>(further_weights.size()); }
  /// Return the scaled weights and their exponent, for the first weight (0) or a further one.
  [[nodiscard]] const std::vector<Weight>& weights_of(int which) const {
    return which == 0 ? weights : further_weights[which - 1].weights;
  }
  [[nodiscard]] int places_of(int which) const {
    return which == 0 ? weight_places : further_weights[which - 1].places;
  }
  [[nodiscard]] std::string_view name(EntityIndex entity) const {
    return {name_arena.data() + name_offsets[entity], name_arena.data() + name_offsets[entity + 1]};
  }
  [[nodiscard]] FamilyIndex family_count() const {
    return static_cast<FamilyIndex>(parents.size());
  }
  [[nodiscard]] std::span<const EntityIndex> children(FamilyIndex family) const {
    return {child_list.data() + child_offsets[family],
            child_list.data() + child_offsets[family + 1]};
  }
};

}  // namespace kinplace::detail
