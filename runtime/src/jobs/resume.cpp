#include "jobs/resume.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/constraint_check.hpp"
#include "model/constraint_data.hpp"
#include "model/machine_data.hpp"
#include "model/messages.hpp"
#include "model/names.hpp"
#include "workflows/job_source.hpp"

namespace kinplace::detail {
namespace {

constexpr std::string_view resume_advice =
    "resume on the same nodes, or remove the finished jobs' lines from the journal to run them "
    "again";

/// Calls `visit` for each finished job that shares a label with one that is still to run.
void for_each_binding(const Marks& marks, const Successes& successes,
                      const std::function<void(const Marks::Mark&)>& visit) {
  const auto is_open = [&](const Marks::Mark& mark) { return successes[mark.entity] == nullptr; };
  for (std::int32_t label = 0; label < marks.label_count(); ++label) {
    if (std::ranges::any_of(marks.with_label(label), is_open)) {
      for (const Marks::Mark& mark : marks.with_label(label)) {
        if (!is_open(mark)) {
          visit(mark);
        }
      }
    }
  }
}

/// The node that a job ran on, if it is still there and on the same host.
std::optional<NodeId> same_node(const JournalEntry& entry, const MachineData& machine,
                                std::span<const std::string> hosts) {
  const std::optional<NodeId> node = machine.find(entry.node);
  return node && hosts[*node] == entry.host ? node : std::nullopt;
}

/// A node that stands for the host that a job ran on.
std::optional<NodeId> node_of_same_host(const JournalEntry& entry, const MachineData& machine,
                                        std::span<const std::string> hosts) {
  std::optional<NodeId> found = same_node(entry, machine, hosts);
  for (NodeId node = 0; !found && node < machine.node_count; ++node) {
    if (machine.host_name(node) == entry.host) {
      found = node;
    }
  }
  return found ? found : machine.find(entry.node);
}

/// By job: where one that has finished still counts for the others.
std::vector<std::optional<NodeId>> find_anchors(const Successes& successes,
                                                const ConstraintData& constraints,
                                                const MachineData& machine,
                                                std::span<const std::string> hosts) {
  std::vector<std::optional<NodeId>> anchors(successes.size());
  for (std::size_t job = 0; job < constraints.memory.size(); ++job) {
    if (successes[job] != nullptr && constraints.memory[job] > 0) {
      anchors[job] = same_node(*successes[job], machine, hosts);
    }
  }
  for_each_binding(constraints.apart, successes, [&](const Marks::Mark& mark) {
    anchors[mark.entity] = node_of_same_host(*successes[mark.entity], machine, hosts);
  });
  for_each_binding(constraints.together, successes, [&](const Marks::Mark& mark) {
    const JournalEntry& entry = *successes[mark.entity];
    anchors[mark.entity] = same_node(entry, machine, hosts);
    if (!anchors[mark.entity]) {
      throw ConflictError(
          fmt::format("the jobs that must be together ({}) with {} cannot be, because it ran on "
                      "node {} of host {}, which this run lacks; {}",
                      in_quotes(constraints.together.label(mark.label)), in_quotes(entry.id),
                      in_quotes(entry.node), in_quotes(entry.host), resume_advice),
          true);
    }
  });
  return anchors;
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
  std::vector<std::string_view> strangers;
  EntityLookup lookup(workflow.hierarchy);
  for (const JournalEntry& entry : journal.entries) {
    const bool has_succeeded = entry.event == JobEvent::succeeded;
    if (const auto job = lookup.find(entry.id)) {
      successes[*job] = has_succeeded ? &entry : nullptr;
    } else if (has_succeeded) {
      strangers.push_back(entry.id);
    }
  }
  warn_of_entries(options, strangers, "is in the journal, but is no job of this run");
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
      // The entries lie in one array, in the order of the journal.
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
  ConstraintData constraints = hierarchy.constraint_data();
  const auto anchors = find_anchors(successes, constraints, machine.data(), hosts);
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    if (anchors[job]) {
      plan.node_of[job] = *anchors[job];
      constraints.pins.add(job, machine.data().name(*anchors[job]));
    }
  }
  const Hierarchy anchored(hierarchy, std::move(constraints));
  if (find_broken_constraint(anchored, machine, plan).empty()) {
    return plan;
  }
  try {
    return replan(anchored, machine, {std::move(plan.node_of)});
  } catch (const ConflictError& error) {
    throw ConflictError(fmt::format("with the finished jobs pinned where they ran, {}; or {}",
                                    error.what(), resume_advice),
                        error.proved());
  }
}

}  // namespace kinplace::detail
