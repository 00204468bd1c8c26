#include <optional>
#include <string>

#include <CLI/CLI.hpp>

#include "common/choice.hpp"
#include "common/flags.hpp"
#include "common/signals.hpp"
#include "mpi_program.hpp"
#include "reduce.hpp"

namespace kinplace::app {
namespace {

constexpr const char* program_footer = R"(Start it under mpirun or srun, or alone as one rank:
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv

Exit codes: 0 done; 1 failed while running; 2 bad call or input;
3 hard constraints, or with --strict limits, cannot be met or are broken.)";

constexpr const char* reduce_footer = R"(Examples:
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv
  mpirun -n 4 kinplace-run reduce cells.csv --values x.csv --op max --plan plan.csv --json
  mpirun -n 64 kinplace-run reduce cells.csv --values x.npy --times w.npy -o y.npy

The result has a row for each parent. Sums are exact and rounded once, so it has the same bits for
any plan, number of ranks and device, unless --gemm is vendor.)";

void add_job_flags(CLI::App& command, ReduceCall& call) {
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
  add_path(command, "--plan", call.plan, "Use this plan instead of making one for the ranks");
  add_choice(command, "--device", call.device,
             {{"auto", std::nullopt}, {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}},
             "Where to compute (default auto: a GPU if every rank has one)");
  add_choice(command, "--gemm", files.gemm,
             {{"reproducible", GemmMode::reproducible}, {"vendor", GemmMode::vendor}},
             "Equal bits everywhere (the default), or OpenBLAS or cuBLAS");
  add_path(command, "-o,--output", files.output, "Write the result as CSV, or as .npy by its name");
}

void add_reduce_command(CLI::App& program, ReduceCall& call) {
  CLI::App& command =
      *program.add_subcommand("reduce", "Combine the values of each parent's children or subtree");
  add_input_flags(command, call.input);
  add_machine_flags(command, call.machine, false);
  add_job_flags(command, call);
  add_search_flags(command, call.flags);
  add_score_flags(command, call.flags);
  command.footer(reduce_footer);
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
  CLI::App program("Distributes a hierarchy over MPI ranks, and computes on it.", "kinplace-run");
  program.set_version_flag("--version", "kinplace-run " KINPLACE_VERSION);
  program.footer(program_footer);
  ReduceCall call;
  add_reduce_command(program, call);
  if (const auto code = parse_on_all_ranks(program, argc, argv, rank)) {
    return *code;
  }
  run_reduce(call, rank);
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
