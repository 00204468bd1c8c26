// What `kinplace plan` and `kinplace-run plan` share: their flags, and all steps after reading.
#pragma once

#include <optional>

#include "common/offline_call.hpp"
#include "common/summary.hpp"

namespace kinplace::app {

struct PlanningCall : OfflineCall {
  double max_moved = 1;
  bool raw_ids = false;
};

inline void add_planning_flags(Subcommand& command, PlanningCall& call, bool needs_machine) {
  add_input_flags(command, call.input);
  add_machine_flags(command, call.machine, needs_machine);
  command.add_path("-o,--output", call.output,
                   "Write the plan as CSV, or as a node a line if FILE ends in .part");
  add_raw_ids_flag(command, call.raw_ids);
  const Flag from =
      command.add_path("--from", call.old_plan, "Start from this earlier plan, and move little");
  command
      .add_fraction("--max-moved", call.max_moved, true,
                    "The most of the total weight that may move")
      .needs(from);
  add_search_flags(command, call.flags);
  add_score_flags(command, call.flags);
}

struct PlanningOutcome {
  Score score;
  std::optional<Moves> moves{};
  std::int64_t marked_ids = 0;
};

/// Plans a Hierarchy or a DistributedHierarchy, lets judge(score) refuse the plan, and writes it.
template <class AnyHierarchy, class Timer, class Judge>
PlanningOutcome plan_and_write(const PlanningCall& call, const AnyHierarchy& hierarchy,
                               const Machine& machine, ReadOptions reading, Timer& phases,
                               const Judge& judge) {
  const PlanOptions& options = call.flags.options;
  std::optional<OldPlan> old;
  if (call.old_plan) {
    reading.on_input = {};  // the new plan may replace the old one
    phases.run("read", [&] { old = read_old_plan(*call.old_plan, hierarchy, machine, reading); });
  }
  const Plan plan = phases.run("plan", [&] {
    return old ? replan(hierarchy, machine, *old, options, call.max_moved)
               : make_plan(hierarchy, machine, options);
  });
  PlanningOutcome outcome{
      phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); })};
  if (!outcome.score.balanced && call.max_moved < 1) {
    outcome.score.imbalance_cause += "; a higher --max-moved may help";
  }
  judge(outcome.score);
  if (old) {
    outcome.moves = count_moves(hierarchy, *old, plan);
  }
  if (call.output) {
    outcome.marked_ids = phases.run("write", [&] {
      return write_plan(*call.output, hierarchy, machine, plan, {.raw_ids = call.raw_ids});
    });
  }
  return outcome;
}

[[nodiscard]] inline Summary summarise_plan(const PlanningCall& call, HierarchySize hierarchy,
                                            const Machine& machine, const PlanningOutcome& outcome,
                                            const Phases& phases) {
  Summary summary;
  summary.add_score(hierarchy, machine, call.flags.options.objective, outcome.score);
  if (outcome.moves) {
    summary.add_moves(*outcome.moves);
  }
  summary.add_times(phases.times());
  summary.add_marked_ids(outcome.marked_ids);
  summary.add_line("plan", call.output ? call.output->native() : "not saved; add -o PLAN.csv");
  return summary;
}

}  // namespace kinplace::app
