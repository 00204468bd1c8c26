#include "model/plan_check.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/messages.hpp"

namespace kinplace::detail {

void require_valid_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan) {
  if (std::ssize(plan.node_of) != hierarchy.entity_count()) {
    throw InputError(fmt::format("the plan places {} entities, but the hierarchy has {}",
                                 plan.node_of.size(), hierarchy.entity_count()));
  }
  const NodeId nodes = machine.node_count();
  const auto outside = std::ranges::find_if(
      plan.node_of, [nodes](NodeId node) { return node < 0 || node >= nodes; });
  if (outside != plan.node_of.end()) {
    const auto entity = static_cast<EntityIndex>(outside - plan.node_of.begin());
    throw InputError(fmt::format("the plan puts {} on node {}, but the nodes are 0 to {}",
                                 in_quotes(hierarchy.name(entity)), *outside, nodes - 1));
  }
}

}  // namespace kinplace::detail
