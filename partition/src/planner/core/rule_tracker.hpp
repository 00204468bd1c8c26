#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "planner/core/loads.hpp"

namespace kinplace::detail {

/// Tracks the memory, moved weight and broken rules of the vertices that have been placed.
class RuleTracker {
 public:
  /// Starts with no vertex placed.
  RuleTracker(const Rules& rules, const Goal& goal);

  void add(Vertex vertex, NodeId node) { count(vertex, node, 1); }
  void remove(Vertex vertex, NodeId node) { count(vertex, node, -1); }

  /// Tells whether the vertex would break no rule on `to`. `from` is its node, or `unlabelled`.
  [[nodiscard]] bool permits(Vertex vertex, NodeId from, NodeId to) const {
    return has_memory_for(vertex, to) && permits_but_for_memory(vertex, from, to);
  }
  [[nodiscard]] bool permits_but_for_memory(Vertex vertex, NodeId from, NodeId to) const;
  [[nodiscard]] bool has_memory_for(Vertex vertex, NodeId node) const {
    return need(vertex) == 0 || need(vertex) <= memory_.room(node);
  }
  /// Tells whether a vertex on `node` is outside its domain, or shares a host with one that it must
  /// be apart from.
  [[nodiscard]] bool is_misplaced(Vertex vertex, NodeId node) const {
    return !rules_.allows(vertex, node) || rivals(vertex, node) > std::ssize(rules_.apart[vertex]);
  }
  /// Counts the members of the vertex's apart groups on the node's host, once for each group.
  [[nodiscard]] std::int64_t rivals(Vertex vertex, NodeId node) const;

  [[nodiscard]] const Budget& memory() const { return memory_; }
  [[nodiscard]] Weight moved() const { return moved_; }
  /// Counts the vertices outside their domains, and those after an apart group's first on a host.
  [[nodiscard]] std::int64_t misplaced() const { return misplaced_; }
  /// Counts the misplaced vertices, plus 1 each if memory or the cap on moved weight is exceeded.
  [[nodiscard]] std::int64_t broken() const {
    return misplaced_ + (memory_.excess() > 0 ? 1 : 0) + (moved_ > goal_.most_moved ? 1 : 0);
  }

 private:
  void count(Vertex vertex, NodeId node, int sign);
  [[nodiscard]] Weight need(Vertex vertex) const {
    return goal_.memory.empty() ? 0 : rules_.memory(vertex);
  }
  [[nodiscard]] std::int64_t key(std::int32_t group, NodeId node) const {
    return std::int64_t{group} * goal_.node_count() + goal_.host(node);
  }

  const Rules& rules_;
  const Goal& goal_;
  Budget memory_;
  /// How many vertices each apart group has on each host. The table is used unless it is too large.
  std::vector<std::int32_t> member_table_;
  std::unordered_map<std::int64_t, std::int32_t> member_map_;
  std::int64_t misplaced_ = 0;
  Weight moved_ = 0;
};

/// Returns a tracker with every vertex placed as in `node_of`.
[[nodiscard]] RuleTracker tally(const Rules& rules, const Goal& goal, const Assignment& node_of);

}  // namespace kinplace::detail
