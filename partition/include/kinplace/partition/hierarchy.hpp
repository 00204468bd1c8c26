// The input of the planner: entities (named, weighted pieces of work) and the families of entities
// that should share a node. This prints the children in the first family:
//
//   Hierarchy hierarchy = read_hierarchy("cells.csv");
//   for (EntityIndex child : hierarchy.children(0)) {
//     std::cout << hierarchy.name(child) << '\n';
//   }
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace kinplace {

/// An entity's position in its hierarchy, from 0.
using EntityIndex = std::int32_t;
/// A family's position in its hierarchy, from 0.
using FamilyIndex = std::int32_t;

/// The most weights that an entity may have.
inline constexpr int max_weights = 32;

namespace detail {
struct ConstraintData;
struct HierarchyData;
}  // namespace detail

/// Named, weighted entities with their constraints and families, free of cycles. A family is the
/// children of one parent, or a group with no parent. Families are in the order of their parents;
/// those with no parent come last. A hierarchy never changes, and copies share their storage.
class Hierarchy {
 public:
  /// Wraps the data that the library's readers make. Programs use read_hierarchy or a builder.
  explicit Hierarchy(detail::HierarchyData data);
  /// Makes a copy of `base` with these constraints in place of its own. For the library's use.
  Hierarchy(const Hierarchy& base, detail::ConstraintData constraints);

  [[nodiscard]] EntityIndex entity_count() const;
  [[nodiscard]] std::string_view name(EntityIndex entity) const;
  /// Returns how many weights each entity has, from 1 to max_weights. Plans balance each of them
  /// separately. The calls below number them from 0.
  [[nodiscard]] int weight_count() const;
  /// Returns the name of a weight's column. The defaults are "weight", "weight_2" and so on.
  [[nodiscard]] std::string_view weight_name(int which) const;
  /// Returns the entity's weight as the user gave it.
  [[nodiscard]] double weight(EntityIndex entity, int which = 0) const;
  /// Returns false if the file gives weights, but none for this entity. Its weight() is then only
  /// the load that plans assume, and a reduction of weights leaves the entity out.
  [[nodiscard]] bool has_weight(EntityIndex entity, int which = 0) const;
  /// Returns how many entities the file names only as parents, with no row. They come last.
  [[nodiscard]] EntityIndex implied_count() const;

  [[nodiscard]] FamilyIndex family_count() const;
  [[nodiscard]] std::optional<EntityIndex> parent(FamilyIndex family) const;
  /// Returns the family's children in ascending order. There is at least one, and none repeats.
  [[nodiscard]] std::span<const EntityIndex> children(FamilyIndex family) const;

  /// These expose the internal arrays, for the library's own use.
  [[nodiscard]] const detail::HierarchyData& data() const { return *data_; }
  [[nodiscard]] const detail::ConstraintData& constraint_data() const { return *constraints_; }

 private:
  std::shared_ptr<const detail::HierarchyData> data_;
  std::shared_ptr<const detail::ConstraintData> constraints_;
};

}  // namespace kinplace
