#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>

#include "reduce/steps.hpp"

namespace kinplace::app {
namespace {

constexpr std::int64_t max_descendant_pairs = 100'000'000;

/// Calls visit(family, entity) for each family's parent and each descendant of it, once.
template <class Visit>
void for_each_descendant(const Hierarchy& hierarchy, FamilyIndex families, Visit visit) {
  std::vector<std::span<const EntityIndex>> children(hierarchy.entity_count());
  for (FamilyIndex family = 0; family < families; ++family) {
    children[*hierarchy.parent(family)] = hierarchy.children(family);
  }
  std::vector<FamilyIndex> last_seen_by(children.size(), -1);
  std::vector<EntityIndex> open;
  for (FamilyIndex family = 0; family < families; ++family) {
    for (open = {*hierarchy.parent(family)}; !open.empty();) {
      const EntityIndex entity = open.back();
      open.pop_back();
      visit(family, entity);
      for (const EntityIndex child : children[entity]) {
        if (std::exchange(last_seen_by[child], family) != family) {
          open.push_back(child);
        }
      }
    }
  }
}

}  // namespace

std::optional<Descendants> list_descendants(const Hierarchy& hierarchy, const Plan& plan) {
  const EntityIndex entities = hierarchy.entity_count();
  std::vector<bool> has_parent(entities);
  bool is_forest = true;
  FamilyIndex families = 0;
  for (; families < hierarchy.family_count() && hierarchy.parent(families); ++families) {
    for (const EntityIndex child : hierarchy.children(families)) {
      is_forest = is_forest && !has_parent[child];
      has_parent[child] = true;
    }
  }
  if (is_forest) {
    return std::nullopt;
  }
  for_each_descendant(hierarchy, families,
                      [pairs = std::int64_t{0}](FamilyIndex, EntityIndex) mutable {
                        if (++pairs > max_descendant_pairs) {
                          throw InputError(
                              fmt::format("entities have several parents, and there are over {} "
                                          "pairs of a parent and a descendant; "
                                          "reduce over children, or over a part of the hierarchy",
                                          max_descendant_pairs));
                        }
                      });
  HierarchyBuilder builder;
  Plan extended = plan;
  for (EntityIndex entity = 0; entity < entities + families; ++entity) {
    builder.add_entity(std::to_string(entity));
  }
  for (FamilyIndex family = 0; family < families; ++family) {
    extended.node_of.push_back(plan.node_of[*hierarchy.parent(family)]);
  }
  for_each_descendant(hierarchy, families, [&](FamilyIndex family, EntityIndex entity) {
    builder.add_link(entity, entities + family);
  });
  return Descendants{builder.build(), std::move(extended)};
}

}  // namespace kinplace::app
