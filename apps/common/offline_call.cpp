#include "common/offline_call.hpp"

#include "common/outputs.hpp"

namespace kinplace::app {

void add_given_plan(Subcommand& command, OfflineCall& call) {
  command.add_text("PLAN", "", call.plan, "Plan: CSV, or a node a line (.part, .part.K)")
      .required();
  add_score_flags(command, call.flags);
}

void check_paths(const OfflineCall& call, std::string_view formats) {
  Files files = call.input.files({call.machine.path.value_or(""), call.plan});
  if (call.output) {
    require_usable_output(*call.output, files, call.flags.json);
    require_format(*call.output, formats);
  }
  files.push_back(call.old_plan.value_or(""));  // which the new plan may replace
  require_usable_inputs(files);
}

Inputs read_inputs(const OfflineCall& call, std::string_view formats, Console& console,
                   Phases& phases) {
  check_paths(call, formats);
  const ReadOptions reading =
      read_options(call.input, console, call.flags.options.threads, {call.output.value_or("")});
  return phases.run("read", [&] {
    return Inputs{reading, machine_of(call.machine, reading), read_input(call.input, reading)};
  });
}

}  // namespace kinplace::app
