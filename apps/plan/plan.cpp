#include "common/jobs/input_jobs.hpp"
#include "plan/commands.hpp"
#include "plan/planning_call.hpp"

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

ExitCode run_plan(const PlanningCall& call, Console& console) {
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const auto [reading, machine, hierarchy] =
      as_planned(call, read_inputs(call, ".csv .tsv .part", console, phases));
  const PlanningOutcome outcome =
      plan_and_write(call, hierarchy, machine, reading, phases, [&](const Score& score) {
        warn_of_limits(score, call.flags.strict, console);
        enforce_verdict(score, call.flags.strict);
      });
  printer.print(summarise_plan(call, hierarchy, machine, outcome, phases));
  return exit_done;
}

}  // namespace

void add_plan_command(Program& program, Console& console) {
  Subcommand& command = program.add_command("plan", "Place every entity on a node", plan_footer);
  const auto call = std::make_shared<PlanningCall>();
  add_planning_flags(command, *call, true);
  command.run = [call, &console] { return run_plan(*call, console); };
}

}  // namespace kinplace::app
