
#include "common/offline_call.hpp"
#include "common/summary.hpp"
#include "plan/commands.hpp"

namespace kinplace::app {
namespace {

constexpr const char* plan_footer = R"(Examples:
  kinplace plan cells.csv --nodes 8 -o plan.csv
  kinplace plan cells.csv --machine nodes.csv --constraints pins.csv -o plan.csv
  kinplace plan cells.csv --machine 'n[01-17]' --from plan.csv --max-moved 0.1 -o plan.csv
  kinplace plan taxonomy.csv.xz --nodes 1024 --objective traffic --json
  kinplace plan circuit.hgr --nodes 2 --imbalance 0.04 --effort best -o circuit.part

Splits count the extra nodes that a family's children are spread over, and strays the parents
placed away from all their children. Traffic is their sum.)";

struct PlanningCall : OfflineCall {
  double max_moved = 1;
  bool raw_ids = false;
};

ExitCode run_plan(const PlanningCall& call, Console& console) {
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
  return exit_done;
}

}  // namespace

void add_plan_command(Program& program, Console& console) {
  Subcommand& command = program.add_command("plan", "Place every entity on a node", plan_footer);
  const auto call = std::make_shared<PlanningCall>();
  add_input_flags(command, call->input);
  add_machine_flags(command, call->machine, true);
  command.add_path("-o,--output", call->output,
                   "Write the plan as CSV, or as a node a line if FILE ends in .part");
  add_raw_ids_flag(command, call->raw_ids);
  const Flag from =
      command.add_path("--from", call->old_plan, "Start from this earlier plan, and move little");
  command
      .add_fraction("--max-moved", call->max_moved, true,
                    "The most of the total weight that may move")
      .needs(from);
  add_search_flags(command, call->flags);
  add_score_flags(command, call->flags);
  command.run = [call, &console] { return run_plan(*call, console); };
}

}  // namespace kinplace::app
