#include "commands.hpp"

#include <fmt/format.h>

#include <kinplace/partition.hpp>

#include "common/failure.hpp"
#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"

namespace kinplace::app {

void run_plan(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const Machine machine = Machine::uniform(call.nodes);
  if (call.output) {
    require_usable_output(*call.output, call.input.files(), call.flags.json);
  }
  const bool is_stdout_taken = call.output && is_standard_output(*call.output);

  Phases phases(&console);
  const Hierarchy hierarchy =
      phases.run("read", [&] { return read_input(call.input, console, options.threads); });
  const Plan plan = phases.run("plan", [&] { return make_plan(hierarchy, machine, options); });
  const Score score =
      phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  enforce_limits(score, call.flags.strict, console);
  if (call.output) {
    phases.run("write", [&] { write_plan(*call.output, hierarchy, machine, plan); });
  }

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  summary.add_times(phases.times());
  summary.add_line("plan", call.output.value_or("not saved; add -o PLAN.csv"));
  if (is_stdout_taken) {
    console.note(summary.render(false));
  } else {
    print(summary.render(call.flags.json));
  }
}

void run_check(const Call& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const Machine machine = Machine::uniform(call.nodes);
  const ReadOptions reading = console.read_options(options.threads);

  Phases phases(&console);
  const Hierarchy hierarchy =
      phases.run("read", [&] { return read_input(call.input, console, options.threads); });
  const Plan plan =
      phases.run("read", [&] { return read_plan(call.plan, hierarchy, machine, reading); });
  const Score score =
      phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  summary.add_times(phases.times());
  print(summary.render(call.flags.json));
  if (score.empty_nodes > 0 && score.empty_nodes > call.nodes - hierarchy.entity_count()) {
    console.warn(fmt::format("the plan leaves {} of the {} nodes empty; was it made for fewer?",
                             score.empty_nodes, call.nodes));
  }
  enforce_limits(score, call.flags.strict, console);
}

}  // namespace kinplace::app
