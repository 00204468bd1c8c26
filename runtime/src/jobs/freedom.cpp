#include "jobs/freedom.hpp"

#include <algorithm>
#include <map>

#include "model/constraint_data.hpp"
#include "model/machine_data.hpp"

namespace kinplace::detail {
namespace {

constexpr HostId any_host = -1;

/// What a job asks of a node.
struct Demand {
  bool is_tied = false;
  HostId host = any_host;
  std::vector<std::int32_t> tags{};

  auto operator<=>(const Demand&) const = default;
};

std::vector<Demand> find_demands(const ConstraintData& constraints, const MachineData& machine,
                                 const Plan& plan) {
  std::vector<Demand> demands(plan.node_of.size());
  for (const Marks::Mark& mark : constraints.pins.all()) {
    Demand& demand = demands[mark.entity];
    demand.is_tied = demand.is_tied || machine.find(constraints.pins.label(mark.label));
    demand.host = machine.host(plan.node_of[mark.entity]);
  }
  for (const Marks::Mark& mark : constraints.apart.all()) {
    demands[mark.entity].host = machine.host(plan.node_of[mark.entity]);
  }
  for (const Marks::Mark& mark : constraints.together.all()) {
    demands[mark.entity].is_tied = true;
  }
  for (const Marks::Mark& mark : constraints.needs.all()) {
    demands[mark.entity].tags.push_back(mark.label);
  }
  if (std::ranges::any_of(machine.nodes,
                          [](const Node& node) { return node.memory.has_value(); })) {
    for (std::size_t job = 0; job < constraints.memory.size(); ++job) {
      demands[job].is_tied = demands[job].is_tied || constraints.memory[job] > 0;
    }
  }
  return demands;
}

}  // namespace

Freedom find_freedom(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan) {
  const ConstraintData& constraints = hierarchy.constraint_data();
  const MachineData& nodes = machine.data();
  Freedom freedom;
  std::map<Demand, int> pools;
  for (const Demand& demand : find_demands(constraints, nodes, plan)) {
    freedom.pool_of.push_back(
        demand.is_tied ? Freedom::tied : pools.try_emplace(demand, pools.size()).first->second);
  }
  freedom.pool_count = static_cast<int>(pools.size());
  freedom.pools_of_node.resize(nodes.node_count);
  for (NodeId node = 0; node < nodes.node_count; ++node) {
    const auto offers = [&](std::int32_t tag) {
      return nodes.offers(node, constraints.needs.label(tag));
    };
    for (const auto& [demand, pool] : pools) {
      if ((demand.host == any_host || demand.host == nodes.host(node)) &&
          std::ranges::all_of(demand.tags, offers)) {
        freedom.pools_of_node[node].push_back(pool);
      }
    }
  }
  return freedom;
}

}  // namespace kinplace::detail
