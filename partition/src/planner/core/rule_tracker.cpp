#include "planner/core/rule_tracker.hpp"

namespace kinplace::detail {

RuleTracker::RuleTracker(const Rules& rules, const Goal& goal)
    : rules_(rules), goal_(goal), memory_(goal.memory) {
  const auto groups = rules.apart.items();
  const std::int64_t size =
      groups.empty() ? 0 : (std::ranges::max(groups) + std::int64_t{1}) * goal.node_count();
  member_table_.resize(size <= 16 * std::ssize(groups) ? size : 0);
}

bool RuleTracker::permits_but_for_memory(Vertex vertex, NodeId from, NodeId to) const {
  const bool is_placed = from != unlabelled;
  const Weight further = rules_.moved(vertex, to) - (is_placed ? rules_.moved(vertex, from) : 0);
  if (!rules_.allows(vertex, to) || (further > 0 && moved_ + further > goal_.most_moved)) {
    return false;
  }
  const bool counts_itself = is_placed && goal_.host(from) == goal_.host(to);
  return rivals(vertex, to) == (counts_itself ? std::ssize(rules_.apart[vertex]) : 0);
}

std::int64_t RuleTracker::rivals(Vertex vertex, NodeId node) const {
  std::int64_t sum = 0;
  for (const std::int32_t group : rules_.apart[vertex]) {
    if (!member_table_.empty()) {
      sum += member_table_[key(group, node)];
    } else if (const auto found = member_map_.find(key(group, node)); found != member_map_.end()) {
      sum += found->second;
    }
  }
  return sum;
}

void RuleTracker::count(Vertex vertex, NodeId node, int sign) {
  misplaced_ += rules_.allows(vertex, node) ? 0 : sign;
  moved_ += sign * rules_.moved(vertex, node);
  if (need(vertex) > 0) {
    memory_.use(node, sign * need(vertex));
  }
  for (const std::int32_t group : rules_.apart[vertex]) {
    std::int32_t& members =
        member_table_.empty() ? member_map_[key(group, node)] : member_table_[key(group, node)];
    misplaced_ += std::min(members, members + sign) > 0 ? sign : 0;
    members += sign;
  }
}

RuleTracker tally(const Rules& rules, const Goal& goal, const Assignment& node_of) {
  RuleTracker tracker(rules, goal);
  for (Vertex vertex = 0; vertex < std::ssize(node_of); ++vertex) {
    tracker.add(vertex, node_of[vertex]);
  }
  return tracker;
}

}  // namespace kinplace::detail
