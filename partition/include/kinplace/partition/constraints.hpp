// Hard constraints, which every plan must meet. This keeps two copies on different hosts:
//
//   std::vector<EntityConstraints> copies{{0, {.apart = {"db"}}}, {1, {.apart = {"db"}}}};
//   Plan plan = make_plan(add_constraints(hierarchy, copies), machine);
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace {

/// The hard constraints on one entity.
struct Constraints {
  /// The bytes of its node's memory that the entity uses.
  std::int64_t memory = 0;
  /// The name of the node that the entity must be on or, if no node has that name, of the host.
  std::string pin{};
  /// Group labels. Entities that share a label must be on the same node.
  std::vector<std::string> together{};
  /// Group labels. Entities that share a label must be on different hosts.
  std::vector<std::string> apart{};
  /// The tags that the entity's node must have. A node with a GPU has the tag "gpu".
  std::vector<std::string> needs{};
};

struct EntityConstraints {
  EntityIndex entity = 0;
  Constraints constraints{};
};

/// Lists the entities that have constraints, in ascending order. An entity with several pins, all
/// of which must hold, has a further entry for each further pin.
[[nodiscard]] std::vector<EntityConstraints> list_constraints(const Hierarchy& hierarchy);

/// Returns `hierarchy` with these constraints added to its own. Of two memory sizes for one entity,
/// the larger holds. Throws InputError for an unknown entity, a negative memory or an empty label.
[[nodiscard]] Hierarchy add_constraints(const Hierarchy& hierarchy,
                                        std::span<const EntityConstraints> added);

}  // namespace kinplace
