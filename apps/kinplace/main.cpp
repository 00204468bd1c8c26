#include <exception>
#include <string>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/failure.hpp"
#include "common/flags.hpp"
#include "common/signals.hpp"
#include "common/version.hpp"
#include "convert.hpp"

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

constexpr const char* plan_footer = R"(Examples:
  kinplace plan cells.csv --nodes 8 -o plan.csv
  kinplace plan cells.csv --machine nodes.csv --constraints pins.csv -o plan.csv
  kinplace plan cells.csv --machine 'n[01-17]' --from plan.csv --max-moved 0.1 -o plan.csv
  kinplace plan taxonomy.csv.xz --nodes 1024 --objective traffic --json
  kinplace plan circuit.hgr --nodes 2 --imbalance 0.04 --effort best -o circuit.part

Splits count the extra nodes that a family's children are spread over, and strays the parents
placed away from all their children. Traffic is their sum.)";

constexpr const char* check_footer = R"(Examples:
  kinplace check cells.csv plan.csv --nodes 8 --strict
  kinplace check mesh.graph mesh.graph.part.16 --nodes 16 --json)";

constexpr const char* report_footer = R"(Example:
  kinplace report cells.csv plan.csv --machine nodes.csv -o report.html

The page works offline. It is written for a bad plan too, and the exit code is that of check.)";

constexpr const char* export_footer = R"(Examples:
  kinplace export cells.csv plan.csv --machine nodes.csv --to rankfile -o ranks
  kinplace export steps.csv plan.csv --machine nodes.csv --to slurm --module R -o job.sh
  kinplace export cells.csv plan.csv --machine nodes.csv --to pbs -o job.sh -- ./simulate plan.csv
  kinplace export flow.dag plan.csv --machine nodes.csv --to dagman -o tied.dag

A script runs what follows -- on every rank. Without that it runs kinplace-run on this plan: jobs
for a hierarchy with commands or a DAGMan file, and otherwise reduce.)";

constexpr const char* convert_footer = R"(Examples:
  kinplace convert workflow.dag -o workflow.csv
  du -ak src | kinplace convert - -o src.graphml.gz
  kinplace convert cells.csv -o cells.graph --lossy

Where the format cannot hold all of the hierarchy, nothing is written, and the error names what
would be lost. What a hierarchy has no use for, such as colours, is named in a warning.)";

void add_input(CLI::App& command, Call& call) {
  add_input_flags(command, call.input);
  add_machine_flags(command, call.machine, true);
}

const CLI::App* add_plan_command(CLI::App& program, Call& call) {
  CLI::App& command = *program.add_subcommand("plan", "Place every entity on a node");
  add_input(command, call);
  add_path(command, "-o,--output", call.output,
           "Write the plan as CSV, or as a node a line if FILE ends in .part");
  add_raw_ids_flag(command, call.raw_ids);
  add_replan_flags(command, call.old_plan, call.max_moved);
  add_search_flags(command, call.flags);
  add_score_flags(command, call.flags);
  return command.footer(plan_footer);
}

void add_given_plan(CLI::App& command, Call& call) {
  add_input(command, call);
  command.add_option("PLAN", call.plan, "Plan: CSV, or a node a line (.part, .part.K)")
      ->type_name("")
      ->required();
  add_score_flags(command, call.flags);
}

void add_check_command(CLI::App& program, Call& call) {
  CLI::App& command = *program.add_subcommand("check", "Score any plan, another tool's too");
  add_given_plan(command, call);
  command.footer(check_footer);
}

void add_report_command(CLI::App& program, Call& call) {
  CLI::App& command = *program.add_subcommand("report", "Show any plan as one HTML page");
  add_given_plan(command, call);
  add_path(command, "-o,--output", call.output, "The page to write")->required();
  command.footer(report_footer);
}

const CLI::App* add_export_command(CLI::App& program, Call& call) {
  CLI::App& command =
      *program.add_subcommand("export", "Write the file that starts work on the planned hosts");
  add_given_plan(command, call);
  command.remove_option(command.get_option("--nodes"));  // they have no hosts
  command.get_option("--machine")->required();
  add_path(command, "-o,--output", call.output, "The file to write")->required();
  add_export_flags(command, call.exporting);
  return command.footer(export_footer);
}

const CLI::App* add_convert_command(CLI::App& program, ConvertCall& call) {
  CLI::App& command = *program.add_subcommand("convert", "Write a hierarchy in another format");
  add_input_flags(command, call.input);
  command
      .add_option("-o,--output", call.output, "Where to write; .gz or .xz at its end compresses")
      ->type_name("FILE")
      ->required();
  command.add_option("--to", call.options.format, "The format, where FILE's name does not tell it")
      ->type_name("csv|dot|graphml|metis|hmetis");
  add_raw_ids_flag(command, call.options.raw_ids);
  command.add_flag("--lossy", call.options.lossy, "Write what the format can hold, and warn");
  command.add_flag("--json", call.json, "Print one JSON object instead of the summary");
  return command.footer(convert_footer);
}

ExitCode run(int argc, const char* const* argv, Console& console) {
  CLI::App program("Places a hierarchy on compute nodes, keeping families together and loads even.",
                   "kinplace");
  program.set_version_flag("--version", planner_version("kinplace"));
  program.footer(program_footer);
  Call call;
  const CLI::App* plan = add_plan_command(program, call);
  add_check_command(program, call);
  add_report_command(program, call);
  const CLI::App* exporting = add_export_command(program, call);
  ConvertCall conversion;
  const CLI::App* convert = add_convert_command(program, conversion);
  argc = take_command({argv, argv + argc}, "export", call.exporting.command);
  if (const auto code = parse_call(program, argc, argv, &console)) {
    return *code;
  }
  if (plan->parsed()) {
    run_plan(call, console);
  } else if (exporting->parsed()) {
    run_export(call, console);
  } else if (convert->parsed()) {
    run_convert(conversion, console);
  } else {
    run_check(call, console);
  }
  return exit_done;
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
