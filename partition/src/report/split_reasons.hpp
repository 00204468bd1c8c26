#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "partition/hierarchy_data.hpp"
#include "planner/core/labels.hpp"

namespace kinplace::detail {

/// The reason why no plan within the constraints and limits keeps a family on one node. For the
/// kind `component`, it is why none keeps every family of its connected component whole.
struct SplitReason {
  enum class Kind { apart, pins, tags, memory, weight, component };

  Kind kind = Kind::apart;
  /// The entities in conflict, each with its label, for the kinds apart, pins and tags.
  std::vector<std::pair<EntityIndex, std::string_view>> marks{};
  /// The memory or weight that must fit on one node, and the most that any allowed node can hold.
  std::int64_t amount = 0;
  std::int64_t room = 0;
  /// The weight that `amount` and `room` concern, for the kinds weight and component.
  int which = 0;
  /// Whether the reason also involves entities that must stay together with one of the children.
  bool has_companions = false;
  /// Whether pins and tags had already ruled out some of the nodes.
  bool is_restricted = false;
};

/// The load limit of each node, for each weight.
using LimitsByWeight = std::vector<std::vector<Weight>>;

/// Explains why families are split. The constructor's arguments must outlive it.
class SplitReasons {
 public:
  SplitReasons(const Hierarchy& hierarchy, const Machine& machine, const LimitsByWeight& limits,
               Objective objective);

  [[nodiscard]] std::optional<SplitReason> find(FamilyIndex family) const;

 private:
  const Hierarchy& hierarchy_;
  const Machine& machine_;
  const LimitsByWeight& limits_;
  /// Each entity's `together` group, and its connected component through groups and families.
  Labels groups_;
  Labels components_;
  /// For each weight, its sum over each component.
  std::vector<std::vector<Weight>> component_weights_;
};

}  // namespace kinplace::detail
