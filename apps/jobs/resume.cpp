#include "jobs/resume.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/groups.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/entity_lookup.hpp"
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
  for (const auto& [job, constraints] : list) {
    if (successes[job] != nullptr && constraints.memory > 0) {
      fixed_nodes[job] = same_node(*successes[job], machine, hosts);
    }
  }
  for (const auto& [job, label] :
       finished_members(groups_of(list, &Constraints::apart), successes)) {
    fixed_nodes[job] = node_of_same_host(*successes[job], machine, hosts);
  }
  for (const auto& [job, label] :
       finished_members(groups_of(list, &Constraints::together), successes)) {
    const JournalEntry& entry = *successes[job];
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

void warn_of_entries(const JobOptions& options, const std::vector<std::string_view>& ids,
                     std::string_view fault) {
  if (!ids.empty() && options.on_warning) {
    options.on_warning(fmt::format("{}: {}{} {}", printable(options.journal->native()),
                                   in_quotes(ids[0]), and_more(std::ssize(ids)), fault));
  }
}

}  // namespace

Successes find_successes(const Workflow& workflow, const Journal& journal,
                         const JobOptions& options) {
  Successes successes(workflow.hierarchy.entity_count());
  std::vector<std::string_view> unknown_ids;
  EntityLookup lookup(workflow.hierarchy);
  for (const JournalEntry& entry : journal.entries) {
    const bool has_succeeded = entry.event == JobEvent::succeeded;
    if (const auto job = lookup.find(entry.id)) {
      successes[*job] = has_succeeded ? &entry : nullptr;
    } else if (has_succeeded) {
      unknown_ids.push_back(entry.id);
    }
  }
  warn_of_entries(options, unknown_ids, "is in the journal, but is no job of this run");
  return successes;
}

std::vector<bool> drop_outdated(Successes& successes, const Workflow& workflow,
                                const JobOptions& options) {
  const Hierarchy& hierarchy = workflow.hierarchy;
  std::vector<bool> is_outdated(successes.size());
  std::vector<std::string_view> ids;
  std::vector<EntityIndex> dropped;
  const auto drop = [&](EntityIndex job) {
    if (successes[job] != nullptr && !is_outdated[job] && !workflow.source->traits(job).is_done) {
      is_outdated[job] = true;
      ids.push_back(successes[job]->id);
      dropped.push_back(job);
    }
  };
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    if (successes[job] != nullptr &&
        successes[job]->command != job_checksum(*workflow.source, job)) {
      drop(job);
    }
  }
  std::vector<std::span<const EntityIndex>> children(successes.size());
  for (FamilyIndex family = 0; family < hierarchy.family_count() && hierarchy.parent(family);
       ++family) {
    const EntityIndex parent = *hierarchy.parent(family);
    children[parent] = hierarchy.children(family);
    for (const EntityIndex child : children[parent]) {
      // The entries lie in one array in journal order, so a lower address means an earlier run.
      if (successes[parent] == nullptr ? !workflow.source->traits(parent).is_done
                                       : std::less()(successes[child], successes[parent])) {
        drop(child);
      }
    }
  }
  for (std::size_t at = 0; at < dropped.size(); ++at) {  // NOLINT(modernize-loop-convert): it grows
    std::ranges::for_each(children[dropped[at]], drop);
    successes[dropped[at]] = nullptr;
  }
  warn_of_entries(options, ids,
                  "runs again, since its command has changed or an ancestor is newer; "
                  "--keep-finished would keep it");
  return is_outdated;
}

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
