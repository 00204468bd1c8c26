#include "common/mpi/planning.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/mpi/hosts.hpp"
#include "common/outputs.hpp"
#include "common/summary.hpp"

namespace kinplace::app {
namespace {

Machine machine_for_ranks(const MachineFlags& flags, const Rank& rank, const ReadOptions& reading) {
  if (!flags.path && flags.nodes == 0) {
    return Machine::uniform(rank.count);
  }
  Machine machine = machine_of(flags, reading);
  const NodeId nodes = machine.node_count();
  if (nodes != rank.count) {
    throw InputError(
        fmt::format("the machine has {}, but the job has {}; node i is rank i, so run with -n {}",
                    counted(nodes, "node", "nodes"), counted(rank.count, "rank", "ranks"), nodes));
  }
  return machine;
}

/// Reads --plan, and refuses one made for fewer nodes, judging by its highest node. The last nodes
/// may be empty only if the planner cannot fill more either, as with pinned entities.
Plan read_plan_for_ranks(const PlanCall& call, const Planned& planned, const Rank& rank,
                         const ReadOptions& reading) {
  PlanOptions options = call.flags.options;
  Plan plan = read_plan(*call.plan, planned.hierarchy, planned.machine, reading);
  const NodeId nodes = plan.node_of.empty() ? 0 : std::ranges::max(plan.node_of) + 1;
  if (nodes >= std::min(rank.count, planned.hierarchy.entity_count())) {
    return plan;
  }
  options.effort = Effort::fast;
  const Plan own = make_plan(planned.hierarchy, planned.machine, options);
  if (nodes < std::ssize(std::set(own.node_of.begin(), own.node_of.end()))) {
    throw InputError(fmt::format(
        "{}: the plan is for {}, but there are {} ranks; run with -n {}, or leave out --plan",
        call.plan->native(), counted(nodes, "node", "nodes"), rank.count, nodes));
  }
  return plan;
}

Planned read_and_plan(const PlanCall& call, const Rank& rank, Timeline& timeline,
                      const ReadOptions& reading, const std::function<Hierarchy()>& read) {
  const PlanOptions& options = call.flags.options;
  Planned planned = timeline.run(
      "read", [&] { return Planned{machine_for_ranks(call.machine, rank, reading), read()}; });
  const Hierarchy& hierarchy = planned.hierarchy;
  planned.plan = timeline.run("plan", [&] {
    return call.plan ? read_plan_for_ranks(call, planned, rank, reading)
                     : make_plan(hierarchy, planned.machine, options);
  });
  planned.score = timeline.run(
      "score", [&] { return score_plan(hierarchy, planned.machine, planned.plan, options); });
  warn_of_limits(planned.score, call.flags.strict, rank.console);
  enforce_verdict(planned.score, call.flags.strict);
  return planned;
}

}  // namespace

Flag add_plan_flags(Subcommand& command, PlanCall& call) {
  const Flag input = add_input_flags(command, call.input);
  add_machine_flags(command, call.machine, false);
  command.add_path("--plan", call.plan, "Use this plan instead of making one for the ranks");
  add_search_flags(command, call.flags);
  add_score_flags(command, call.flags);
  add_trace_flag(command, call.trace);
  return input;
}

void check_paths(const PlanCall& call, Files inputs,
                 const std::optional<std::filesystem::path>& output) {
  inputs.insert(inputs.end(), {call.machine.path.value_or(""), call.plan.value_or("")});
  inputs = call.input.files(std::move(inputs));
  require_usable_inputs(inputs);
  if (output) {
    require_usable_output(*output, inputs, call.flags.json);
    inputs.push_back(*output);
  }
  require_usable_trace(call.trace, inputs, call.flags.json);
}

std::optional<Planned> plan_for_ranks(const PlanCall& call, const Rank& rank, Timeline& timeline,
                                      const ReadOptions& reading,
                                      const std::function<Hierarchy()>& read) {
  std::optional<Planned> planned;
  on_root(rank, [&] { planned = read_and_plan(call, rank, timeline, reading, read); });
  const std::string misplaced =
      describe_misplaced_ranks(planned ? &planned->machine : nullptr, rank);
  if (!misplaced.empty()) {
    planned->misplaced_ranks = misplaced;
    rank.console.warn(misplaced +
                      "; the plan assumes the machine's hosts, so start the ranks with a file from "
                      "'kinplace export'");
  }
  return planned;
}

}  // namespace kinplace::app
