// The program `kinplace-run`, whose commands run under MPI.
#include <array>
#include <optional>
#include <string>

#include <fmt/format.h>

#include <kinplace/runtime.hpp>

#include "common/mpi/launcher.hpp"
#include "common/mpi/mpi_program.hpp"
#include "common/signals.hpp"
#include "common/version.hpp"
#include "jobs/command.hpp"
#include "jobs/processes/environment.hpp"
#include "jobs/processes/keeper.hpp"
#include "linpack/command.hpp"
#include "plan/mpi/command.hpp"
#include "probe/command.hpp"
#include "reduce/command.hpp"

namespace kinplace::app {
namespace {

constexpr const char* program_footer = R"(Start it under mpirun or srun, or alone as one rank:
  mpirun -n 4 kinplace-run plan cells.csv --nodes 1024 -o plan.csv
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv
  mpirun -n 4 kinplace-run jobs --array 1-500 -- Rscript fit.R {}
  mpirun -n 4 kinplace-run probe -o machine.csv
  mpirun -n 4 kinplace-run linpack --n 20000

Exit codes: 0 done; 1 failed while running; 2 bad call or input;
3 hard constraints, or with --strict limits, cannot be met or are broken.)";

std::string describe_build() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view mpi = text.data();
  return fmt::format("{}\n{}\nmpi        {}\nthis cpu   {}", planner_version("kinplace-run"),
                     kernels_version(), mpi.substr(0, mpi.find_first_of(",\n")),
                     Device::cpu().description());
}

/// Collective. Parses the arguments, which mpirun may vary by rank. If one rank exits, all do.
std::optional<ExitCode> parse_on_all_ranks(Program& program, int argc, const char* const* argv,
                                           const Rank& rank) {
  const std::optional<ExitCode> own = program.parse(argc, argv, rank.console_on_root());
  int ending = own ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &ending, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (ending != 0 && ending != rank.count) {
    throw InputError("the ranks were given different arguments; give them all the same");
  }
  return own;
}

ExitCode run(int argc, const char* const* argv, const Rank& rank) {
  Program program("kinplace-run",
                  "Places a hierarchy on MPI ranks, and computes on it or runs its jobs.",
                  describe_build, program_footer);
  add_plan_command(program, rank);
  add_reduce_command(program, rank);
  add_jobs_command(program, rank);
  add_probe_command(program, rank);
  add_linpack_command(program, rank);
  const std::optional<ExitCode> code = parse_on_all_ranks(program, argc, argv, rank);
  return code ? *code : program.run();
}

}  // namespace
}  // namespace kinplace::app

int main(int argc, char** argv) {
  using namespace kinplace::app;
  if (argc == 1 && argv[0] == keeper_name) {
    return run_keeper();
  }
  if (argc > 1 && argv[1] == std::string_view("jobs")) {
    shorten_mpi_start();
  }
  handle_signals();
  Console console("kinplace-run", launcher_has_terminal());
  return run_mpi_program(argc, argv, console,
                         [&](const Rank& rank) { return run(argc, argv, rank); });
}
