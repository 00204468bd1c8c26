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

namespace detail {
struct ConstraintData;
struct HierarchyData;
}  // namespace detail

/// Named, weighted entities with their constraints and families, free of cycles. A family is the
/// children of one parent, or a group with no parent. Families are in the order of their parents;
/// those with no parent come last. A hierarchy never changes, and copies share their storage.
class Hierarchy {
 public:
  /// For the library's own readers; programs use read_hierarchy or HierarchyBuilder.
  explicit Hierarchy(detail::HierarchyData data);
  /// For them too: `base` with other constraints.
  Hierarchy(const Hierarchy& base, detail::ConstraintData constraints);

  [[nodiscard]] EntityIndex entity_count() const;
  [[nodiscard]] std::string_view name(EntityIndex entity) const;
  /// The weight as the user gave it.
  [[nodiscard]] double weight(EntityIndex entity) const;
  /// False where a file gives weights, but none for this entity. Its weight() is then only the load
  /// that plans assume, and a reduction of weights leaves the entity out.
  [[nodiscard]] bool has_weight(EntityIndex entity) const;
  /// How many entities a file names only as parents, with no row of their own. They come last.
  [[nodiscard]] EntityIndex implied_count() const;

  [[nodiscard]] FamilyIndex family_count() const;
  [[nodiscard]] std::optional<EntityIndex> parent(FamilyIndex family) const;
  /// Ascending, without repeats, and never empty.
  [[nodiscard]] std::span<const EntityIndex> children(FamilyIndex family) const;

  /// For the library's own use.
  [[nodiscard]] const detail::HierarchyData& data() const { return *data_; }
  [[nodiscard]] const detail::ConstraintData& constraint_data() const { return *constraints_; }

 private:
  std::shared_ptr<const detail::HierarchyData> data_;
  std::shared_ptr<const detail::ConstraintData> constraints_;
};

}  // namespace kinplace
