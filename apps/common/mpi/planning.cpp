#include "common/mpi/planning.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/mpi/hosts.hpp"
#include "common/outputs.hpp"
#include "common/summary.hpp"
#include "runtime/machines.hpp"

namespace kinplace::app {
namespace {

Machine machine_or_ranks(const MachineFlags& flags, const Rank& rank, const ReadOptions& reading) {
  return flags.path || flags.nodes > 0 ? machine_of(flags, reading) : Machine::uniform(rank.count);
}

NodeId nodes_spanned(const Plan& plan) {
  return plan.node_of.empty() ? 0 : std::ranges::max(plan.node_of) + 1;
}

/// Refuses a saved plan that spans fewer `nodes` than the machine has. The last nodes may be empty
/// only if the planner cannot fill more either, as with pinned entities.
template <class AnyHierarchy>
void require_all_nodes(const std::filesystem::path& path, Index nodes,
                       const AnyHierarchy& hierarchy, const Machine& machine, PlanOptions options) {
  const NodeId ranks = machine.node_count();
  options.effort = Effort::fast;
  if (nodes < std::min<Index>(ranks, hierarchy.entity_count()) &&
      nodes <
          ranks - score_plan(hierarchy, machine, make_plan(hierarchy, machine, options), options)
                      .empty_nodes) {
    throw InputError(fmt::format(
        "{}: the plan is for {}, but there are {} ranks; run with -n {}, or leave out --plan",
        path.native(), counted(nodes, "node", "nodes"), ranks, nodes));
  }
}

/// Collective. Warns of the ranks that are not on their planned hosts, and returns the cause on
/// rank 0, which alone needs `machine`.
std::string warn_of_misplaced_ranks(const Machine* machine, const Rank& rank) {
  std::string misplaced = describe_misplaced_ranks(machine, rank);
  if (!misplaced.empty()) {
    rank.console.warn(misplaced +
                      "; the plan assumes the machine's hosts, so start the ranks with a file from "
                      "'kinplace export'");
  }
  return misplaced;
}

Planned read_and_plan(const PlanCall& call, const Rank& rank, Timeline& timeline,
                      const ReadOptions& reading,
                      const std::function<Planned(const Machine&)>& read) {
  const PlanOptions& options = call.flags.options;
  Planned planned = timeline.run("read", [&] {
    return read(with_node_per_rank(machine_or_ranks(call.machine, rank, reading), rank));
  });
  const Hierarchy& hierarchy = planned.hierarchy;
  planned.plan = timeline.run("plan", [&] {
    if (!call.plan) {
      return make_plan(hierarchy, planned.machine, options);
    }
    Plan saved = read_plan(*call.plan, hierarchy, planned.machine, reading);
    require_all_nodes(*call.plan, nodes_spanned(saved), hierarchy, planned.machine, options);
    return saved;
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
                                      const std::function<Planned(const Machine&)>& read) {
  std::optional<Planned> planned;
  on_root(rank, [&] { planned = read_and_plan(call, rank, timeline, reading, read); });
  const std::string misplaced =
      warn_of_misplaced_ranks(planned ? &planned->machine : nullptr, rank);
  if (planned) {
    planned->misplaced_ranks = misplaced;
  }
  return planned;
}

Machine machine_on_all_ranks(const MachineFlags& flags, const Rank& rank,
                             const ReadOptions& reading) {
  if (!flags.path) {
    return machine_or_ranks(flags, rank, reading);
  }
  std::optional<Machine> read;
  on_root(rank, [&] { read = machine_of(flags, reading); });
  return detail::broadcast_machine(Communicator::duplicate(MPI_COMM_WORLD), read).value();
}

Machine with_node_per_rank(Machine machine, const Rank& rank) {
  if (const NodeId nodes = machine.node_count(); nodes != rank.count) {
    throw InputError(
        fmt::format("the machine has {}, but the job has {}; node i is rank i, so run with -n {}",
                    counted(nodes, "node", "nodes"), counted(rank.count, "rank", "ranks"), nodes));
  }
  return machine;
}

DistributedHierarchy amended(DistributedHierarchy hierarchy, const InputFlags& input,
                             const ReadOptions& reading) {
  if (input.constraints) {
    hierarchy = read_constraints(*input.constraints, hierarchy, reading);
  }
  return input.weights ? read_weights(*input.weights, hierarchy, reading) : hierarchy;
}

void PlannedBlocks::place(Timeline& timeline, const std::function<Plan()>& make) {
  plan = timeline.run("plan", make);
  score = timeline.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
}

Plan PlannedBlocks::read(const std::filesystem::path& path, const ReadOptions& reading) const {
  Plan saved = read_plan(path, hierarchy, machine, reading);
  const Index nodes = hierarchy.comm().combine(Index{nodes_spanned(saved)}, MPI_MAX);
  require_all_nodes(path, nodes, hierarchy, machine, options);
  return saved;
}

void PlannedBlocks::judge(const Rank& rank, bool is_strict) const {
  on_root(rank, [&] {
    warn_of_limits(score, is_strict, rank.console);
    enforce_verdict(score, is_strict);
  });
  warn_of_misplaced_ranks(&machine, rank);
}

}  // namespace kinplace::app
