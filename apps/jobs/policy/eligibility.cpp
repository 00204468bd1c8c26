#include "jobs/policy/eligibility.hpp"

#include <algorithm>
#include <map>
#include <string>

#include <kinplace/partition/constraints.hpp>

namespace kinplace::app {
namespace {

/// Where a job must run. The default allows any node.
struct Place {
  std::optional<NodeId> node{};
  std::string host{};
  std::vector<std::string> tags{};

  auto operator<=>(const Place&) const = default;
};

NodeSet nodes_at(const Place& place, const Machine& machine) {
  if (place.node) {
    return {*place.node};
  }
  NodeSet nodes;
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    if ((place.host.empty() || place.host == machine.host(node)) &&
        std::ranges::all_of(place.tags, [&](auto& tag) { return machine.offers(node, tag); })) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

}  // namespace

Eligibility find_eligibility(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan) {
  std::map<EntityIndex, Place> places;
  for (const auto& [job, own] : list_constraints(hierarchy)) {
    Place& place = places[job];
    if (machine.find(own.pin) || !own.together.empty()) {
      place.node = plan.node_of[job];
    } else if (!own.pin.empty() || !own.apart.empty()) {
      place.host = machine.host(plan.node_of[job]);
    }
    place.tags.insert(place.tags.end(), own.needs.begin(), own.needs.end());
  }
  Eligibility eligibility{{nodes_at({}, machine)}, std::vector<int>(plan.node_of.size())};
  std::map<Place, int> numbers{{{}, 0}};
  for (const auto& [job, place] : places) {
    const auto [known, is_new] = numbers.try_emplace(place, numbers.size());
    if (is_new) {
      eligibility.node_sets.push_back(nodes_at(place, machine));
    }
    eligibility.set_of[job] = known->second;
  }
  return eligibility;
}

}  // namespace kinplace::app
