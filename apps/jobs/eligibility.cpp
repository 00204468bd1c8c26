#include "jobs/eligibility.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <kinplace/partition/constraints.hpp>

namespace kinplace::app {
namespace {

struct Demand {
  bool is_tied = false;
  /// The host that the job must run on, or empty for any host.
  std::string host{};
  std::vector<std::string> tags{};

  auto operator<=>(const Demand&) const = default;
};

std::vector<Demand> find_demands(const Hierarchy& hierarchy, const Machine& machine,
                                 const Plan& plan) {
  const bool limits_memory =
      std::ranges::any_of(std::views::iota(0, machine.node_count()),
                          [&](NodeId node) { return machine.node(node).memory.has_value(); });
  std::vector<Demand> demands(plan.node_of.size());
  for (const auto& [job, own] : list_constraints(hierarchy)) {
    Demand& demand = demands[job];
    demand.is_tied = demand.is_tied || machine.find(own.pin) || !own.together.empty() ||
                     (limits_memory && own.memory > 0);
    if (!own.pin.empty() || !own.apart.empty()) {
      demand.host = machine.host(plan.node_of[job]);
    }
    demand.tags.insert(demand.tags.end(), own.needs.begin(), own.needs.end());
  }
  return demands;
}

}  // namespace

Eligibility find_eligibility(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan) {
  Eligibility eligibility;
  std::map<Demand, int> pools;
  for (const Demand& demand : find_demands(hierarchy, machine, plan)) {
    eligibility.pool_of.push_back(
        demand.is_tied ? Eligibility::tied : pools.try_emplace(demand, pools.size()).first->second);
  }
  eligibility.pool_count = static_cast<int>(pools.size());
  eligibility.pools_of_node.resize(machine.node_count());
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    const std::string host = machine.host(node);
    const auto offers = [&](const std::string& tag) { return machine.offers(node, tag); };
    for (const auto& [demand, pool] : pools) {
      if ((demand.host.empty() || demand.host == host) &&
          std::ranges::all_of(demand.tags, offers)) {
        eligibility.pools_of_node[node].push_back(pool);
      }
    }
  }
  return eligibility;
}

}  // namespace kinplace::app
