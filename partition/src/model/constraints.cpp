#include <algorithm>
#include <map>
#include <utility>

#include <kinplace/partition/constraints.hpp>
#include <kinplace/partition/errors.hpp>

#include "partition/constraint_data.hpp"

namespace kinplace {

std::vector<EntityConstraints> list_constraints(const Hierarchy& hierarchy) {
  const detail::ConstraintData& data = hierarchy.constraint_data();
  std::multimap<EntityIndex, Constraints> entries;
  for (const auto& [label, entity] : data.pins.all()) {
    entries.emplace(entity, Constraints{.pin = data.pins.label(label)});
  }
  const auto first_entry = [&entries](EntityIndex entity) -> Constraints& {
    const auto at = entries.lower_bound(entity);
    return (at != entries.end() && at->first == entity ? at : entries.insert(at, {entity, {}}))
        ->second;
  };
  for (EntityIndex entity = 0; entity < std::ssize(data.memory); ++entity) {
    if (data.memory[entity] > 0) {
      first_entry(entity).memory = data.memory[entity];
    }
  }
  for (const auto& [marks, labels] : {std::pair(&data.together, &Constraints::together),
                                      {&data.apart, &Constraints::apart},
                                      {&data.needs, &Constraints::needs}}) {
    for (const auto& [label, entity] : marks->all()) {
      (first_entry(entity).*labels).push_back(marks->label(label));
    }
  }
  std::vector<EntityConstraints> list;
  list.reserve(entries.size());
  for (auto& [entity, constraints] : entries) {
    list.push_back({entity, std::move(constraints)});
  }
  return list;
}

Hierarchy add_constraints(const Hierarchy& hierarchy, std::span<const EntityConstraints> added) {
  detail::ConstraintData data = hierarchy.constraint_data();
  for (const auto& [entity, constraints] : added) {
    if (entity < 0 || entity >= hierarchy.entity_count()) {
      throw InputError("the hierarchy has no entity number " + std::to_string(entity));
    }
    const std::int64_t memory_before = entity < std::ssize(data.memory) ? data.memory[entity] : 0;
    data.add(entity, hierarchy.name(entity), constraints);
    data.set_memory(entity, std::max(memory_before, constraints.memory));
  }
  return {hierarchy, std::move(data)};
}

}  // namespace kinplace
