// `kinplace-run plan`, which reads, plans, scores and writes on all ranks.
#include "plan/mpi/command.hpp"

#include "common/jobs/input_jobs.hpp"
#include "common/mpi/planning.hpp"
#include "common/outputs.hpp"
#include "plan/planning_call.hpp"
#include "runtime/machines.hpp"

namespace kinplace::app {
namespace {

constexpr const char* spread_plan_footer = R"(Examples:
  mpirun -n 16 kinplace-run plan cells.csv --nodes 4096 -o plan.csv
  mpirun -n 16 kinplace-run plan mesh.graph --machine nodes.csv --from old.part -o new.part

It does what `kinplace plan` does, but no rank holds the whole of a large hierarchy. The nodes are
independent of the ranks; by default there is one for each rank.)";

struct SpreadPlanningCall : PlanningCall {
  std::optional<std::filesystem::path> trace{};
};

/// Collective. Plans a workflow as `kinplace plan` does, where a job only has to fit on its host.
/// That needs the whole file on rank 0, which a workflow is small enough for.
void adapt_to_jobs(const OfflineCall& call, const Rank& rank, const ReadOptions& reading,
                   Machine& machine, DistributedHierarchy& hierarchy) {
  const std::optional<Hierarchy> whole =
      hierarchy.is_gathered() ? hierarchy.gather() : std::nullopt;
  std::optional<Inputs> planned;
  on_root(rank, [&] {
    if (whole && !read_input_jobs(call.input.path, reading, *whole, false).empty()) {
      planned = as_planned(call, {reading, machine, *whole});
    }
  });
  if (const auto adapted = detail::broadcast_machine(
          hierarchy.comm(), planned ? std::optional(planned->machine) : std::nullopt)) {
    machine = *adapted;
    hierarchy = DistributedHierarchy(MPI_COMM_WORLD, planned ? &planned->hierarchy : nullptr);
  }
}

ExitCode run_spread_plan(const SpreadPlanningCall& call, const Rank& rank) {
  on_root(rank, [&] {
    check_paths(call, ".csv .tsv .part");
    const Files others{call.machine.path.value_or(""), call.old_plan.value_or(""),
                       call.output.value_or("")};
    require_usable_trace(call.trace, call.input.files(others), call.flags.json);
  });
  const bool traces_to_stdout = call.trace && is_standard_output(*call.trace);
  const SummaryPrinter printer(rank.console, call.flags.json,
                               traces_to_stdout ? call.trace : call.output);
  const ReadOptions reading = read_options(call.input, rank.console, call.flags.options.threads,
                                           {call.output.value_or(""), call.trace.value_or("")});
  Machine machine = machine_on_all_ranks(call.machine, rank, reading);
  Timeline timeline(rank);
  DistributedHierarchy hierarchy = timeline.run("read", [&] {
    return amended(read_hierarchy(MPI_COMM_WORLD, call.input.path, reading), call.input, reading);
  });
  adapt_to_jobs(call, rank, reading, machine, hierarchy);
  const PlanningOutcome outcome =
      plan_and_write(call, hierarchy, machine, reading, timeline, [&](const Score& score) {
        on_root(rank, [&] {
          warn_of_limits(score, call.flags.strict, rank.console);
          enforce_verdict(score, call.flags.strict);
        });
      });
  timeline.finish(call.trace);
  on_root(rank, [&] {
    Summary summary = summarise_plan(call, hierarchy, machine, outcome, timeline.phases());
    summary.add_count("ranks", rank.count);
    timeline.add_ranks_to(summary);
    printer.print(summary);
  });
  return exit_done;
}

}  // namespace

void add_plan_command(Program& program, const Rank& rank) {
  Subcommand& command = program.add_command("plan", "Place every entity on a node, using all ranks",
                                            spread_plan_footer);
  const auto call = std::make_shared<SpreadPlanningCall>();
  add_planning_flags(command, *call, false);
  add_trace_flag(command, call->trace);
  command.run = [call, &rank] { return run_spread_plan(*call, rank); };
}

}  // namespace kinplace::app
