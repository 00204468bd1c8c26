#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/constraint_data.hpp"
#include "model/hierarchy_data.hpp"
#include "model/names.hpp"
#include "partition/text/input_limits.hpp"

namespace kinplace::detail {

/// A hierarchy as a reader or the builder collects it. Names are distinct, indices are in range,
/// and weights are finite and not negative; assemble() sees to the rest.
struct HierarchyDraft {
  NameList names;
  std::vector<double> weights;
  /// These two pass unchanged to HierarchyData.
  std::vector<bool> lacks_weight;
  EntityIndex implied_count = 0;
  /// By parent. Entities past its end have the default.
  std::vector<double> family_weights;

  /// By link, in any order and with repeats. A link to no_parent is none.
  std::vector<EntityIndex> link_children;
  std::vector<EntityIndex> link_parents;

  /// The families with no parent.
  std::vector<double> group_weights;
  std::vector<std::int64_t> group_offsets{0};
  std::vector<EntityIndex> group_members;

  ConstraintData constraints;

  /// Notes that the file gives no weight for `entity`, which then counts as `load` in plans only.
  void leave_out_weight(EntityIndex entity, double load);
  /// Adds a family with no parent, unless it is empty. Members may repeat.
  void add_group(std::span<const EntityIndex> members, double weight);
};

/// Gives the start of a message about a link, such as "cells.csv:41: ".
using LinkLocator = std::function<std::string(std::size_t link)>;

/// Sorts links into families and scales the weights. Throws InputError for a cycle.
[[nodiscard]] Hierarchy assemble(HierarchyDraft draft, const LinkLocator& locate = {});

/// Returns `hierarchy` with other weights, which are finite and not negative. Those that
/// `is_estimate` marks count in plans only.
[[nodiscard]] Hierarchy with_weights(const Hierarchy& hierarchy, std::vector<double> weights,
                                     std::vector<bool> is_estimate);

}  // namespace kinplace::detail
