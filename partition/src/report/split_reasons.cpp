#include "report/split_reasons.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "planner/core/components.hpp"

namespace kinplace::detail {
namespace {

using Kind = SplitReason::Kind;

/// Tests whether a family fits on one node, by ruling out nodes one kind of constraint at a time.
class Attempt {
 public:
  Attempt(const Hierarchy& hierarchy, const MachineData& machine, const Labels& groups,
          std::span<const EntityIndex> children)
      : hierarchy_(hierarchy),
        machine_(machine),
        is_member_(hierarchy.entity_count()),
        allowed_(machine.node_count) {
    std::vector<char> is_involved(groups.count);
    for (const EntityIndex child : children) {
      is_involved[groups.of[child]] = 1;
    }
    std::ranges::transform(groups.of, is_member_.begin(),
                           [&](std::int32_t group) { return is_involved[group]; });
    reason_.has_companions = std::ranges::count(is_member_, 1) > std::ssize(children);
    std::iota(allowed_.begin(), allowed_.end(), 0);
  }

  std::optional<SplitReason> first_obstacle(const LimitsByWeight& limits) {
    const ConstraintData& constraints = hierarchy_.constraint_data();
    const auto memory_of = [&](NodeId node) { return machine_.memory(node); };
    bool is_stopped = keeps_apart(constraints.apart) || pins_disagree(constraints.pins) ||
                      lacks_tags(constraints.needs) ||
                      exceeds(Kind::memory, constraints.memory, memory_of);
    for (int which = 0; !is_stopped && which < std::ssize(limits); ++which) {
      reason_.which = which;
      is_stopped = exceeds(Kind::weight, hierarchy_.data().weights_of(which),
                           [&](NodeId node) { return limits[which][node]; });
    }
    return is_stopped ? std::optional(reason_) : std::nullopt;
  }

 private:
  /// Resets `reason_` before testing the next kind of obstacle.
  void suppose(Kind kind) {
    reason_.kind = kind;
    reason_.marks.clear();
    reason_.is_restricted = std::ssize(allowed_) < machine_.node_count;
  }

  /// Returns the first two of the family's members that have this label, or fewer.
  [[nodiscard]] std::vector<EntityIndex> marked(const Marks& marks, std::int32_t label) const {
    std::vector<EntityIndex> members;
    for (const Marks::Mark& mark : marks.with_label(label)) {
      if (is_member_[mark.entity] != 0 && members.size() < 2) {
        members.push_back(mark.entity);
      }
    }
    return members;
  }

  bool keeps_apart(const Marks& apart) {
    suppose(Kind::apart);
    for (std::int32_t label = 0; label < apart.label_count(); ++label) {
      if (const auto members = marked(apart, label); members.size() == 2) {
        reason_.marks = {{members[0], apart.label(label)}, {members[1], apart.label(label)}};
        return true;
      }
    }
    return false;
  }

  /// Removes the nodes that the members' labels rule out, and adds those labels to `reason_`.
  /// Returns whether no node is left.
  template <class Suits>
  bool leaves_no_node(const Marks& marks, Suits suits) {
    for (std::int32_t label = 0; label < marks.label_count() && !allowed_.empty(); ++label) {
      const auto members = marked(marks, label);
      const std::string& text = marks.label(label);
      const auto is_unfit = [&](NodeId node) { return !suits(node, text); };
      if (!members.empty() && std::erase_if(allowed_, is_unfit) > 0) {
        reason_.marks.emplace_back(members.front(), text);
      }
    }
    return allowed_.empty();
  }

  bool pins_disagree(const Marks& pins) {
    suppose(Kind::pins);
    return leaves_no_node(pins, [&](NodeId node, const std::string& pin) {
      const std::optional<NodeId> named = machine_.find(pin);
      return named ? *named == node : machine_.host_name(node) == pin;
    });
  }

  bool lacks_tags(const Marks& needs) {
    suppose(Kind::tags);
    return leaves_no_node(
        needs, [&](NodeId node, const std::string& tag) { return machine_.offers(node, tag); });
  }

  template <class RoomOf>
  bool exceeds(Kind kind, std::span<const std::int64_t> amounts, RoomOf room_of) {
    suppose(kind);
    reason_.amount =
        std::inner_product(amounts.begin(), amounts.end(), is_member_.begin(), std::int64_t{0});
    reason_.room = room_of(std::ranges::max(allowed_, {}, room_of));
    return reason_.amount > reason_.room;
  }

  const Hierarchy& hierarchy_;
  const MachineData& machine_;
  std::vector<char> is_member_;
  std::vector<NodeId> allowed_;
  SplitReason reason_;
};

}  // namespace

SplitReasons::SplitReasons(const Hierarchy& hierarchy, const Machine& machine,
                           const LimitsByWeight& limits, Objective objective)
    : hierarchy_(hierarchy), machine_(machine), limits_(limits) {
  const HierarchyData& data = hierarchy.data();
  const Marks& together = hierarchy.constraint_data().together;
  ComponentFinder finder(data.entity_count());
  for (const Marks::Mark& mark : together.all()) {
    finder.join(mark.entity, together.with_label(mark.label).front().entity);
  }
  groups_ = finder.labels();

  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    finder.join(data.children(family));
    if (objective == Objective::traffic && data.parents[family] != no_parent) {
      finder.join(data.parents[family], data.children(family).front());
    }
  }
  components_ = finder.labels();
  for (int which = 0; which < data.weight_count(); ++which) {
    std::vector<Weight>& sums = component_weights_.emplace_back(components_.count);
    for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
      sums[components_.of[entity]] += data.weights_of(which)[entity];
    }
  }
}

std::optional<SplitReason> SplitReasons::find(FamilyIndex family) const {
  const auto children = hierarchy_.children(family);
  if (auto reason =
          Attempt(hierarchy_, machine_.data(), groups_, children).first_obstacle(limits_)) {
    return reason;
  }
  for (int which = 0; which < std::ssize(limits_); ++which) {
    const Weight weight = component_weights_[which][components_.of[children.front()]];
    const Weight room = std::ranges::max(limits_[which]);
    if (weight > room) {
      return SplitReason{.kind = Kind::component, .amount = weight, .room = room, .which = which};
    }
  }
  return std::nullopt;
}

}  // namespace kinplace::detail
