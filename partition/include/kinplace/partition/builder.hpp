// Builds a Hierarchy in memory, for programs that do not read it from a file.
//
//   HierarchyBuilder builder;
//   EntityIndex block = builder.add_entity("block");
//   EntityIndex cell = builder.add_entity("cell", 2.5);
//   builder.add_link(cell, block);
//   Hierarchy hierarchy = builder.build();
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include <kinplace/partition/constraints.hpp>

namespace kinplace {

namespace detail {
struct HierarchyDraft;
}

/// Makes a Hierarchy in memory. Weights are finite and not negative, and count as the shortest
/// decimal that reads back to them. A call that throws InputError changes nothing, except build().
class HierarchyBuilder {
 public:
  HierarchyBuilder();
  HierarchyBuilder(HierarchyBuilder&& other) noexcept;
  HierarchyBuilder& operator=(HierarchyBuilder&& other) noexcept;
  ~HierarchyBuilder();

  /// Adds an entity and returns its index, in call order. Names must be distinct and not empty.
  EntityIndex add_entity(std::string_view name, double weight = 1);

  /// Gives every entity one more weight, which plans balance separately. `weights` has an element
  /// for each entity, so no entity can be added afterwards.
  void add_weights(std::span<const double> weights, std::string_view name = {});

  /// Links a child to a parent. A repeated link counts once, and an entity that is its own only
  /// parent is a root.
  void add_link(EntityIndex child, EntityIndex parent);

  /// Sets the weight of the family of `parent`'s children, if it gets any. The default is 1.
  void set_family_weight(EntityIndex parent, double weight);

  /// Adds a family with no parent, such as a graph's edge. One with no members is left out.
  void add_family(std::span<const EntityIndex> members, double weight = 1);

  /// Adds constraints to an entity. A memory above 0 replaces the old one. No label or tag may be
  /// empty.
  void constrain(EntityIndex entity, const Constraints& constraints);

  /// Returns the hierarchy and leaves the builder empty. Throws InputError for a cycle or for a
  /// name that was given twice.
  [[nodiscard]] Hierarchy build();

 private:
  std::unique_ptr<detail::HierarchyDraft> draft_;
};

}  // namespace kinplace
