#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/plan_checks.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

void require_nodes(const Hierarchy& hierarchy, const Machine& machine,
                   const std::vector<NodeId>& node_of, NodeId least) {
  if (std::ssize(node_of) != hierarchy.entity_count()) {
    throw InputError(fmt::format("the plan places {} entities, but the hierarchy has {}",
                                 node_of.size(), hierarchy.entity_count()));
  }
  const NodeId nodes = machine.node_count();
  const auto outside =
      std::ranges::find_if(node_of, [&](NodeId node) { return node < least || node >= nodes; });
  if (outside != node_of.end()) {
    const auto entity = static_cast<EntityIndex>(outside - node_of.begin());
    throw InputError(fmt::format("the plan puts {} on node {}, but the nodes are 0 to {}",
                                 in_quotes(hierarchy.name(entity)), *outside, nodes - 1));
  }
}

}  // namespace

void require_valid_plan(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan) {
  require_nodes(hierarchy, machine, plan.node_of, 0);
}

void require_valid_old_plan(const Hierarchy& hierarchy, const Machine& machine,
                            const OldPlan& old) {
  require_nodes(hierarchy, machine, old.node_of, OldPlan::lost_node);
}

}  // namespace kinplace::detail
