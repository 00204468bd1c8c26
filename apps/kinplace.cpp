// The program `kinplace`, whose commands need neither MPI nor CUDA.
#include <exception>
#include <string>

#include "common/console.hpp"
#include "common/failure.hpp"
#include "common/signals.hpp"
#include "common/version.hpp"
#include "export/command.hpp"
#include "plan/commands.hpp"

namespace kinplace::app {
namespace {

constexpr const char* program_footer = R"(Examples:
  kinplace plan cells.csv --nodes 8 -o plan.csv
  kinplace check cells.csv plan.csv --nodes 8
  kinplace report cells.csv plan.csv --nodes 8 -o report.html
  kinplace export cells.csv plan.csv --machine nodes.csv --to slurm -o job.sh

A hierarchy is a CSV file with a row for each link; weight is optional:
  id,parent,weight
  mesh,,0
  cell1,mesh,2.5

Exit codes: 0 done; 1 failed while running; 2 bad call or input;
3 hard constraints, or with --strict limits, cannot be met or are broken.)";

ExitCode run(int argc, const char* const* argv, Console& console) {
  Program program(
      "kinplace", "Places a hierarchy on compute nodes, keeping families together and loads even.",
      [] { return planner_version("kinplace"); }, program_footer);
  add_plan_command(program, console);
  add_check_command(program, console);
  add_report_command(program, console);
  add_export_command(program, console);
  add_convert_command(program, console);
  const std::optional<ExitCode> code = program.parse(argc, argv, &console);
  return code ? *code : program.run();
}

}  // namespace
}  // namespace kinplace::app

int main(int argc, char** argv) {
  kinplace::app::handle_signals();
  kinplace::app::Console console("kinplace");
  try {
    return kinplace::app::run(argc, argv, console);
  } catch (const std::exception& error) {
    const auto failure = kinplace::app::describe_failure(error);
    console.error(failure.message);
    return failure.code;
  }
}
