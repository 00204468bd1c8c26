#include "commands.hpp"

#include <fmt/format.h>

#include <kinplace/partition.hpp>

#include "common/failure.hpp"
#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"
#include "launch.hpp"

namespace kinplace::app {
namespace {

/// What every command starts with.
struct Inputs {
  Machine machine;
  Hierarchy hierarchy;
};

Inputs read_inputs(const Call& call, Console& console, Phases& phases) {
  Files files = call.input.files({call.machine.path.value_or(""), call.plan});
  if (call.output) {
    require_usable_output(*call.output, files, call.flags.json);
  }
  files.push_back(call.old_plan.value_or(""));  // which the new plan may replace
  require_usable_inputs(files);
  return phases.run("read", [&] {
    return Inputs{machine_of(call.machine, console),
                  read_input(call.input, console, call.flags.options.threads)};
  });
}

Plan read_given_plan(const Call& call, const Hierarchy& hierarchy, const Machine& machine,
                     Console& console, Phases& phases) {
  const ReadOptions reading = console.read_options(call.flags.options.threads);
  return phases.run("read", [&] { return read_plan(call.plan, hierarchy, machine, reading); });
}

std::string report_title(const Call& call) {
  const auto shown = [](const std::filesystem::path& path) {
    return path == "-" ? "standard input" : path.filename().native();
  };
  return fmt::format("{} for {}", shown(call.plan), shown(call.input.path));
}

}  // namespace

void run_plan(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [machine, hierarchy] = read_inputs(call, console, phases);
  std::optional<OldPlan> old;
  if (call.old_plan) {
    const ReadOptions reading = console.read_options(options.threads);
    phases.run("read", [&] { old = read_old_plan(*call.old_plan, hierarchy, machine, reading); });
  }

  const Plan plan = phases.run("plan", [&] {
    return old ? replan(hierarchy, machine, *old, options, call.max_moved)
               : make_plan(hierarchy, machine, options);
  });
  Score score = phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  if (!score.balanced && call.max_moved < 1) {
    score.imbalance_cause += "; a higher --max-moved may help";
  }
  enforce_verdict(score, call.flags.strict, console);
  if (call.output) {
    phases.run("write", [&] { write_plan(*call.output, hierarchy, machine, plan); });
  }

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  if (old) {
    summary.add_moves(count_moves(hierarchy, *old, plan));
  }
  summary.add_times(phases.times());
  summary.add_line("plan", call.output ? call.output->native() : "not saved; add -o PLAN.csv");
  printer.print(summary);
}

void run_check(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [machine, hierarchy] = read_inputs(call, console, phases);
  const Plan plan = read_given_plan(call, hierarchy, machine, console, phases);
  const Score score = phases.run(call.output ? "write" : "score", [&] {
    return call.output
               ? write_report(*call.output, hierarchy, machine, plan, options, report_title(call))
               : score_plan(hierarchy, machine, plan, options);
  });

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  summary.add_times(phases.times());
  if (call.output) {
    summary.add_line("report", call.output->native());
  }
  printer.print(summary);
  const NodeId nodes = machine.node_count();
  if (score.empty_nodes > 0 && score.empty_nodes > nodes - hierarchy.entity_count()) {
    console.warn(fmt::format("the plan leaves {} of the {} nodes empty; was it made for fewer?",
                             score.empty_nodes, nodes));
  }
  enforce_verdict(score, call.flags.strict, console);
}

void run_export(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [machine, hierarchy] = read_inputs(call, console, phases);
  const Plan plan = read_given_plan(call, hierarchy, machine, console, phases);
  const Score score =
      phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  enforce_verdict(score, call.flags.strict, console);
  ExportOptions exporting = export_options(call);
  exporting.on_warning = [&console](const std::string& warning) { console.warn(warning); };
  const std::int64_t wall_seconds = phases.run(
      "write", [&] { return export_plan(*call.output, hierarchy, machine, plan, exporting); });

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  summary.add_times(phases.times());
  add_launch(call, wall_seconds, summary);
  printer.print(summary);
}

}  // namespace kinplace::app
