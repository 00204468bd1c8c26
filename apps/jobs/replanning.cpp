// Keeps the constraints of a resumed run, given where its finished jobs really ran.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/groups.hpp"
#include "jobs/resume.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

constexpr std::string_view resume_advice =
    "resume on the same nodes, or remove the finished jobs' lines from the journal to run them "
    "again";

/// Returns the finished jobs that share a group with a job that is still to run, with its label.
std::vector<std::pair<EntityIndex, std::string>> finished_members(const Groups& groups,
                                                                  const Successes& successes) {
  const auto is_open = [&](EntityIndex job) { return successes[job] == nullptr; };
  std::vector<std::pair<EntityIndex, std::string>> finished;
  for (const auto& [label, jobs] : groups) {
    const bool has_open_job = std::ranges::any_of(jobs, is_open);
    for (const EntityIndex job : jobs) {
      if (has_open_job && !is_open(job)) {
        finished.emplace_back(job, label);
      }
    }
  }
  return finished;
}

/// Returns the node that a job ran on, if it still exists and is on the same host.
std::optional<NodeId> same_node(const JournalEntry& entry, const Machine& machine,
                                std::span<const std::string> hosts) {
  const std::optional<NodeId> node = machine.find(entry.node);
  return node && hosts[*node] == entry.host ? node : std::nullopt;
}

/// Returns a node on the host that a job ran on, or failing that the node of the same name.
std::optional<NodeId> node_of_same_host(const JournalEntry& entry, const Machine& machine,
                                        std::span<const std::string> hosts) {
  std::optional<NodeId> found = same_node(entry, machine, hosts);
  for (NodeId node = 0; !found && node < machine.node_count(); ++node) {
    if (machine.host(node) == entry.host) {
      found = node;
    }
  }
  return found ? found : machine.find(entry.node);
}

/// Returns the node of each finished job whose constraints still affect the other jobs.
std::vector<std::optional<NodeId>> find_fixed_nodes(const Successes& successes,
                                                    std::span<const EntityConstraints> list,
                                                    const Machine& machine,
                                                    std::span<const std::string> hosts) {
  std::vector<std::optional<NodeId>> fixed_nodes(successes.size());
  for (const auto& [job, label] :
       finished_members(groups_of(list, &Constraints::apart), successes)) {
    fixed_nodes[job] = node_of_same_host(successes[job]->entry, machine, hosts);
  }
  for (const auto& [job, label] :
       finished_members(groups_of(list, &Constraints::together), successes)) {
    const JournalEntry& entry = successes[job]->entry;
    fixed_nodes[job] = same_node(entry, machine, hosts);
    if (!fixed_nodes[job]) {
      throw ConflictError(
          fmt::format("the jobs that must be together ({}) with {} cannot be, because it ran on "
                      "node {} of host {}, which this run lacks; {}",
                      in_quotes(label), in_quotes(entry.id), in_quotes(entry.node),
                      in_quotes(entry.host), resume_advice),
          true);
    }
  }
  return fixed_nodes;
}

}  // namespace

Plan plan_around(const Successes& successes, const Hierarchy& hierarchy, const Machine& machine,
                 std::span<const std::string> hosts, Plan plan) {
  std::vector<EntityConstraints> pins;
  const auto fixed_nodes = find_fixed_nodes(successes, list_constraints(hierarchy), machine, hosts);
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    if (fixed_nodes[job]) {
      plan.node_of[job] = *fixed_nodes[job];
      pins.push_back({job, {.pin = machine.node(*fixed_nodes[job]).name}});
    }
  }
  const Hierarchy pinned = add_constraints(hierarchy, pins);
  if (pins.empty() || score_plan(pinned, machine, plan).broken_constraint.empty()) {
    return plan;
  }
  try {
    return replan(pinned, machine, {std::move(plan.node_of)});
  } catch (const ConflictError& error) {
    throw ConflictError(fmt::format("with the finished jobs pinned where they ran, {}; or {}",
                                    error.what(), resume_advice),
                        error.proved());
  }
}

}  // namespace kinplace::app
