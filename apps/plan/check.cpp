#include <fmt/format.h>

#include <kinplace/partition.hpp>

#include "common/jobs/input_jobs.hpp"
#include "common/summary.hpp"
#include "plan/commands.hpp"

namespace kinplace::app {
namespace {

constexpr const char* check_footer = R"(Examples:
  kinplace check cells.csv plan.csv --nodes 8 --strict
  kinplace check mesh.graph mesh.graph.part.16 --nodes 16 --json)";

constexpr const char* report_footer = R"(Example:
  kinplace report cells.csv plan.csv --machine nodes.csv -o report.html

The page works offline. It is written for a bad plan too, and the exit code is that of check.)";

std::string report_title(const OfflineCall& call) {
  const auto shown = [](const std::filesystem::path& path) {
    return path == "-" ? "standard input" : path.filename().native();
  };
  return fmt::format("{} for {}", shown(call.plan), shown(call.input.path));
}

void warn_of_empty_nodes(const Score& score, NodeId nodes, EntityIndex entities, Console& console) {
  if (score.empty_nodes > 0 && score.empty_nodes > nodes - entities) {
    console.warn(fmt::format("the plan leaves {} of the {} nodes empty; was it made for fewer?",
                             score.empty_nodes, nodes));
  }
}

/// Runs `check`, or `report` if the call has an output.
ExitCode run_check(const OfflineCall& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [reading, machine, hierarchy] =
      as_planned(call, read_inputs(call, ".html", console, phases));
  const Plan plan =
      phases.run("read", [&] { return read_plan(call.plan, hierarchy, machine, reading); });
  std::optional<OldPlan> old;
  if (call.old_plan) {
    phases.run("read", [&] { old = read_old_plan(*call.old_plan, hierarchy, machine, reading); });
  }
  const Score score = phases.run(call.output ? "write" : "score", [&] {
    if (call.output && old) {
      return write_report(*call.output, hierarchy, machine, *old, plan, options,
                          report_title(call));
    }
    return call.output
               ? write_report(*call.output, hierarchy, machine, plan, options, report_title(call))
               : score_plan(hierarchy, machine, plan, options);
  });

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  if (old) {
    summary.add_moves(count_moves(hierarchy, *old, plan));
  }
  summary.add_times(phases.times());
  if (call.output) {
    summary.add_line("report", call.output->native());
  }
  warn_of_empty_nodes(score, machine.node_count(), hierarchy.entity_count(), console);
  warn_of_limits(score, call.flags.strict, console);
  printer.print(summary);
  enforce_verdict(score, call.flags.strict);
  return exit_done;
}

OfflineCall& add_check_flags(Subcommand& command, Console& console) {
  const auto call = std::make_shared<OfflineCall>();
  add_input_flags(command, call->input);
  add_machine_flags(command, call->machine, true);
  add_given_plan(command, *call);
  add_effort_flag(command, call->flags, "With best, search longer for a better lower bound");
  command.run = [call, &console] { return run_check(*call, console); };
  return *call;
}

}  // namespace

void add_check_command(Program& program, Console& console) {
  add_check_flags(program.add_command("check", "Score any plan, another tool's too", check_footer),
                  console);
}

void add_report_command(Program& program, Console& console) {
  Subcommand& command =
      program.add_command("report", "Show any plan as one HTML page", report_footer);
  OfflineCall& call = add_check_flags(command, console);
  command.add_path("-o,--output", call.output, "The page to write").required();
  command.add_path("--from", call.old_plan, "Show what moved since this earlier plan");
}

}  // namespace kinplace::app
