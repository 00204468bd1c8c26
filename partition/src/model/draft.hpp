#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/names.hpp"
#include "partition/constraint_data.hpp"
#include "partition/hierarchy_data.hpp"
#include "partition/parts/peers.hpp"
#include "partition/text/input_limits.hpp"

namespace kinplace::detail {

/// A hierarchy as a reader or the builder collects it. Names must be distinct, indices in range,
/// and weights finite and not negative. assemble() checks and normalises everything else.
struct HierarchyDraft {
  NameList names;
  std::vector<double> weights;
  /// These five members are as in HierarchyData, and are passed to it unchanged.
  std::vector<std::string> captions;
  std::string weight_name = "weight";
  std::vector<WeightColumn> further_weights;
  std::vector<bool> lacks_weight;
  EntityIndex implied_count = 0;
  /// The weight of each entity's family of children. Entities past the end have the default, 1.
  std::vector<double> family_weights;

  /// The two ends of each link. Links may repeat, in any order. Those to no_parent are ignored.
  std::vector<EntityIndex> link_children;
  std::vector<EntityIndex> link_parents;

  /// The families with no parent, in compressed sparse row form.
  std::vector<double> group_weights;
  std::vector<std::int64_t> group_offsets{0};
  std::vector<EntityIndex> group_members;

  ConstraintData constraints;

  /// Notes that the file gives no weight for `entity`, which then counts as `load` in plans only.
  void leave_out_weight(EntityIndex entity, double load);
  /// Adds a family with no parent, unless it is empty. Members may repeat.
  void add_group(std::span<const EntityIndex> members, double weight);
};

// The calls that take several `peers` are collective, and each rank passes its block of entities.

/// Scales the first weight of every entity, and stores it in `data`.
void set_entity_weights(std::vector<double> given, HierarchyData& data,
                        const Peers& peers = Peers::alone());

/// Scales one more weight of every entity, and appends it to `further`. An empty name stands for
/// the default. A NaN marks a missing weight, which counts as 0. Throws InputError past
/// max_weights.
void add_weight_column(std::vector<WeightColumn>& further, std::string_view name,
                       std::vector<double> given, const Peers& peers = Peers::alone());

/// Throws InputError if `count` weights for each entity are too few or too many.
void require_weight_count(std::int64_t count);

/// Moves the names and weights of the draft's entities to `data`, and scales the first weight.
void move_entities(HierarchyDraft& draft, HierarchyData& data, const Peers& peers);

/// Returns `block` with these constraints. Throws InputError if all need too much memory.
[[nodiscard]] Hierarchy constrained(const Peers& peers, const Hierarchy& block,
                                    ConstraintData constraints);

/// A function that returns the prefix of a message about a link, such as "cells.csv:41: ".
using LinkLocator = std::function<std::string(std::size_t link)>;

/// Sorts links into families and scales the weights. Throws InputError for a cycle.
[[nodiscard]] Hierarchy assemble(HierarchyDraft draft, const LinkLocator& locate = {});

/// Returns `hierarchy` with other first weights, which are finite and not negative. Where
/// `is_estimate` is set, the weight is used for planning only, and has_weight() is false.
[[nodiscard]] Hierarchy with_weights(const Hierarchy& hierarchy, std::vector<double> weights,
                                     std::vector<bool> is_estimate, const Peers& peers);

}  // namespace kinplace::detail
