#include <array>
#include <optional>
#include <string>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "common/choice.hpp"
#include "common/flags.hpp"
#include "common/signals.hpp"
#include "common/version.hpp"
#include "jobs.hpp"
#include "linpack.hpp"
#include "mpi_program.hpp"
#include "probe.hpp"
#include "reduce.hpp"

namespace kinplace::app {
namespace {

constexpr const char* program_footer = R"(Start it under mpirun or srun, or alone as one rank:
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv
  mpirun -n 4 kinplace-run jobs --array 1-500 -- Rscript fit.R {}
  mpirun -n 4 kinplace-run probe -o machine.csv
  mpirun -n 4 kinplace-run linpack --n 20000

Exit codes: 0 done; 1 failed while running; 2 bad call or input;
3 hard constraints, or with --strict limits, cannot be met or are broken.)";

constexpr const char* reduce_footer = R"(Examples:
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv
  mpirun -n 4 kinplace-run reduce cells.csv --values x.csv --op max --plan plan.csv --json
  mpirun -n 64 kinplace-run reduce cells.csv --values x.npy --times w.npy -o y.npy

The result has a row for each parent. Sums are exact and rounded once, so it has the same bits for
any plan, number of ranks and device, unless --gemm is vendor.)";

constexpr const char* jobs_footer = R"(Examples:
  mpirun -n 8 kinplace-run jobs --array 1-500 -- Rscript fit.R {}
  mpirun -n 8 kinplace-run jobs steps.csv --journal steps.journal --retries 2
  mpirun -n 8 kinplace-run jobs workflow.dag --constraints groups.csv --dry-run

INPUT is a hierarchy CSV with a shell line in its command column, or a DAGMan file. Each rank runs
one job at a time, after its parents have succeeded, with KINPLACE_NODE and KINPLACE_ID set.)";

void add_plan_flags(CLI::App& command, PlanCall& call) {
  add_input_flags(command, call.input);
  add_machine_flags(command, call.machine, false);
  add_path(command, "--plan", call.plan, "Use this plan instead of making one for the ranks");
  add_search_flags(command, call.flags);
  add_score_flags(command, call.flags);
  add_trace_flag(command, call.trace);
}

void add_reduction_flags(CLI::App& command, ReduceCall& call) {
  ReduceFiles& files = call.files;
  add_path(command, "--values", files.values,
           "A row x of d numbers for each entity, CSV or .npy (default: its weight)");
  add_path(command, "--times", files.times,
           "Use x * W^T: W is m x d (.npy or CSV), or P x m x d with a matrix for each parent");
  add_choice(command, "--op", files.op,
             {{"sum", Op::sum}, {"min", Op::min}, {"max", Op::max}, {"mean", Op::mean}},
             "How to combine rows (default sum)");
  add_choice(command, "--over", files.over,
             {{"children", Over::children}, {"subtree", Over::subtree}},
             "A parent's children (the default), or itself and all its descendants");
  add_choice(command, "--device", call.device,
             {{"auto", std::nullopt}, {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}},
             "Where to compute (default auto: a GPU if every rank has one)");
  add_choice(command, "--gemm", files.gemm,
             {{"reproducible", GemmMode::reproducible}, {"vendor", GemmMode::vendor}},
             "Equal bits everywhere (the default), or OpenBLAS or cuBLAS");
  add_path(command, "-o,--output", files.output, "Write the result as CSV, or as .npy by its name");
  add_raw_ids_flag(command, files.raw_ids);
  command.add_flag(
      "--roofline", call.roofline,
      "Then measure the ranks, and say if memory, arithmetic or communication is the limit");
}

void add_reduce_command(CLI::App& program, ReduceCall& call) {
  CLI::App& command =
      *program.add_subcommand("reduce", "Combine the values of each parent's children or subtree");
  add_reduction_flags(command, call);
  add_plan_flags(command, call);
  command.footer(reduce_footer);
}

void add_jobs_command(CLI::App& program, JobsCall& call) {
  CLI::App& command =
      *program.add_subcommand("jobs", "Run the commands of a workflow or of a job array");
  JobOptions& options = call.options;
  const auto set_array = [&call](const std::string& text) { call.array = text; };
  command
      .add_option_function<std::string>("--array", set_array,
                                        "Run the command after -- for each value, in place of {} "
                                        "or its fields {1}, {2}: 1-500, 0-99:3,200 or @FILE")
      ->type_name("VALUES");
  add_path(command, "--journal", options.journal,
           "Record the jobs here, and leave out those that it shows as succeeded");
  add_path(command, "--logs", call.logs, "The folder for each job's log (default kinplace-logs)")
      ->type_name("FOLDER");
  command.add_flag(
      "--keep-finished", options.keep_finished,
      "Run no job again that has succeeded, even if its command or an ancestor has changed");
  command.add_flag("--any-hosts", options.any_hosts,
                   "Run even if the ranks' real hosts break a pin or an apart");
  add_attempt_flags(command, options.retries, options.timeout);
  command.add_flag("--dry-run", options.dry_run, "List what would run and where, and run nothing");
  add_plan_flags(command, call);
  command.get_option("INPUT")->required(false);
  command.footer(jobs_footer);
}

std::string describe_build() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view mpi = text.data();
  return fmt::format("{}\n{}\nmpi        {}\nthis cpu   {}", planner_version("kinplace-run"),
                     kernels_version(), mpi.substr(0, mpi.find_first_of(",\n")),
                     Device::cpu().description());
}

/// Collective. mpirun can give ranks different arguments; the call ends on all if it does on one.
std::optional<ExitCode> parse_on_all_ranks(CLI::App& program, int argc, const char* const* argv,
                                           const Rank& rank) {
  const std::optional<ExitCode> own = parse_call(program, argc, argv, rank.voice());
  int ending = own ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &ending, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (ending != 0 && ending != rank.count) {
    throw InputError("the ranks were given different arguments; give them all the same");
  }
  return own;
}

ExitCode run(int argc, const char* const* argv, const Rank& rank) {
  CLI::App program("Places a hierarchy on MPI ranks, and computes on it or runs its jobs.",
                   "kinplace-run");
  program.set_version_flag("--version", describe_build);
  program.footer(program_footer);
  ReduceCall reduce;
  add_reduce_command(program, reduce);
  JobsCall jobs;
  add_jobs_command(program, jobs);
  ProbeCall probe;
  add_probe_command(program, probe);
  LinpackCall linpack;
  add_linpack_command(program, linpack);
  argc = take_command({argv, argv + argc}, "jobs", jobs.command);
  if (const auto code = parse_on_all_ranks(program, argc, argv, rank)) {
    return *code;
  }
  if (program.got_subcommand("jobs")) {
    return run_workflow(jobs, rank);
  }
  if (program.got_subcommand("probe")) {
    run_probe(probe, rank);
    return exit_done;
  }
  if (program.got_subcommand("linpack")) {
    return run_linpack_command(linpack, rank);
  }
  run_reduce(reduce, rank);
  return exit_done;
}

}  // namespace
}  // namespace kinplace::app

int main(int argc, char** argv) {
  using namespace kinplace::app;
  handle_signals();
  Console console("kinplace-run");
  return run_mpi_program(argc, argv, console,
                         [&](const Rank& rank) { return run(argc, argv, rank); });
}
