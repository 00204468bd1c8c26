#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "model/hierarchy_data.hpp"
#include "planner/core/labels.hpp"

namespace kinplace::detail {

/// Why no plan within the constraints and limits keeps a family whole. For `component`, why none
/// keeps all families of its component whole.
struct SplitReason {
  enum class Kind { apart, pins, tags, memory, weight, component };

  Kind kind = Kind::apart;
  /// For apart, pins and tags: the entities in conflict, each with its label.
  std::vector<std::pair<EntityIndex, std::string_view>> marks{};
  /// For the others: what would have to fit on one node, and the most that one has room for.
  std::int64_t amount = 0;
  std::int64_t room = 0;
  /// Whether entities count that are no children, but must stay together with one.
  bool has_companions = false;
  /// Whether only those nodes count that pins and tags allow.
  bool is_restricted = false;
};

/// Its arguments must outlive it.
class SplitReasons {
 public:
  SplitReasons(const Hierarchy& hierarchy, const Machine& machine, std::span<const Weight> limits,
               Objective objective);

  [[nodiscard]] std::optional<SplitReason> find(FamilyIndex family) const;

 private:
  const Hierarchy& hierarchy_;
  const Machine& machine_;
  std::span<const Weight> limits_;
  /// Of the entities: those that must share a node, and those that do where the objective is 0.
  Labels groups_;
  Labels components_;
  std::vector<Weight> component_weights_;
};

}  // namespace kinplace::detail
