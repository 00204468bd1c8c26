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
  ReadOptions reading;
  Machine machine;
  Hierarchy hierarchy;
};

/// `formats` are the extensions of what the command writes.
Inputs read_inputs(const Call& call, std::string_view formats, Console& console, Phases& phases) {
  Files files = call.input.files({call.machine.path.value_or(""), call.plan});
  if (call.output) {
    require_usable_output(*call.output, files, call.flags.json);
    require_format(*call.output, formats);
  }
  files.push_back(call.old_plan.value_or(""));  // which the new plan may replace
  require_usable_inputs(files);
  const ReadOptions reading =
      read_options(call.input, console, call.flags.options.threads, {call.output.value_or("")});
  return phases.run("read", [&] {
    return Inputs{reading, machine_of(call.machine, reading), read_input(call.input, reading)};
  });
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
  const auto [reading, machine, hierarchy] = read_inputs(call, ".csv .tsv .part", console, phases);
  std::optional<OldPlan> old;
  if (call.old_plan) {
    ReadOptions replaceable = reading;
    replaceable.on_input = {};
    phases.run("read",
               [&] { old = read_old_plan(*call.old_plan, hierarchy, machine, replaceable); });
  }

  const Plan plan = phases.run("plan", [&] {
    return old ? replan(hierarchy, machine, *old, options, call.max_moved)
               : make_plan(hierarchy, machine, options);
  });
  Score score = phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  if (!score.balanced && call.max_moved < 1) {
    score.imbalance_cause += "; a higher --max-moved may help";
  }
  warn_of_limits(score, call.flags.strict, console);
  enforce_verdict(score, call.flags.strict);
  std::int64_t marked_ids = 0;
  if (call.output) {
    marked_ids = phases.run("write", [&] {
      return write_plan(*call.output, hierarchy, machine, plan, {.raw_ids = call.raw_ids});
    });
  }

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  if (old) {
    summary.add_moves(count_moves(hierarchy, *old, plan));
  }
  summary.add_times(phases.times());
  summary.add_marked_ids(marked_ids);
  summary.add_line("plan", call.output ? call.output->native() : "not saved; add -o PLAN.csv");
  printer.print(summary);
}

void run_check(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [reading, machine, hierarchy] = read_inputs(call, ".html", console, phases);
  const Plan plan =
      phases.run("read", [&] { return read_plan(call.plan, hierarchy, machine, reading); });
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
  const NodeId nodes = machine.node_count();
  if (score.empty_nodes > 0 && score.empty_nodes > nodes - hierarchy.entity_count()) {
    console.warn(fmt::format("the plan leaves {} of the {} nodes empty; was it made for fewer?",
                             score.empty_nodes, nodes));
  }
  warn_of_limits(score, call.flags.strict, console);
  printer.print(summary);
  enforce_verdict(score, call.flags.strict);
}

void run_export(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [reading, machine, hierarchy] = read_inputs(call, ".dag .sh", console, phases);
  const Plan plan =
      phases.run("read", [&] { return read_plan(call.plan, hierarchy, machine, reading); });
  const Score score =
      phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  warn_of_limits(score, call.flags.strict, console);
  enforce_verdict(score, call.flags.strict);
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
