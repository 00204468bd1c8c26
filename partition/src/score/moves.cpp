#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/replan.hpp>

#include "partition/hierarchy_data.hpp"

namespace kinplace {

Moves count_moves(const Hierarchy& hierarchy, const OldPlan& old, const Plan& plan) {
  const detail::HierarchyData& data = hierarchy.data();
  if (old.node_of.size() != data.weights.size() || plan.node_of.size() != data.weights.size()) {
    throw InputError(fmt::format("the plans place {} and {} entities, but the hierarchy has {}",
                                 old.node_of.size(), plan.node_of.size(), data.entity_count()));
  }
  Moves moves{.weight = {0, data.weight_places}};
  detail::Weight total = 0;
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    total += data.weights[entity];
    if (old.node_of[entity] != OldPlan::new_entity && old.node_of[entity] != plan.node_of[entity]) {
      ++moves.entities;
      moves.weight.digits += data.weights[entity];
    }
  }
  moves.fraction =
      total == 0 ? 0 : static_cast<double>(moves.weight.digits) / static_cast<double>(total);
  return moves;
}

}  // namespace kinplace
