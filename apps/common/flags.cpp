#include "common/flags.hpp"

namespace kinplace::app {

Flag add_input_flags(Subcommand& command, InputFlags& input) {
  Flag path =
      command.add_text("INPUT", "", input.path,
                       "Hierarchy, in a format that its name or content tells; plain, gzip or xz");
  command.add_path("--constraints", input.constraints,
                   "CSV with id and any of pin, together, apart, needs and memory");
  command.add_path("--weights", input.weights,
                   "Take the weights from the run times in a journal of kinplace-run jobs");
  ReadOptions& layout = input.layout;
  const auto add = [&](const char* flag, std::string& value, const char* help,
                       const char* kind = "NAME") {
    command.add_text(flag, kind, value, help).group("Reading INPUT");
  };
  add("--format", layout.format,
      "Its format, where neither name nor content tells: csv, dot, graphml, metis, hmetis, mesh, "
      "mtx, edges, obo, ncbi, wfformat, dagman or du");
  add("--id-column", layout.id_column, "The header of the column of ids");
  add("--parent-column", layout.parent_column, "The header of the column of parents");
  command
      .add_repeated("--weight-column", "NAME", layout.weight_column, layout.further_weight_columns,
                    "The header of the column of weights, or none; repeat it to balance several")
      .group("Reading INPUT");
  add("--parent-separator", layout.parent_separator,
      "What stands between several parents in one cell", "TEXT");
  for (Flag flag :
       {command.add_text("--encoding", "NAME", layout.encoding,
                         "Their encoding, such as cp1252 or utf-16 (default UTF-8)"),
        command.add_choice("--decimal", layout.decimal,
                           {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}},
                           "The decimal mark, where a file's numbers do not show it"),
        command.add_switch("--literal", layout.literal,
                           "Take every row and cell as written, and raise no doubts")}) {
    flag.group("Reading every file");
  }
  return path.required();
}

Flag add_machine_flag(Subcommand& command, MachineFlags& machine) {
  return command.add_path(
      "--machine", machine.path,
      "The nodes: CSV, hostfile, PBS node file, scontrol's output, or a list like 'n[01-16]'");
}

void add_machine_flags(Subcommand& command, MachineFlags& machine, bool is_required) {
  const Flag nodes = command.add_number("--nodes", "K", machine.nodes, 1, "a count of 1 or more",
                                        "Number of equal nodes, named 0 to K-1");
  add_machine_flag(command, machine).excludes(nodes);
  command.check_flags([&machine, is_required] {
    if (is_required && machine.nodes == 0 && !machine.path) {
      throw UsageError("--nodes is required, or else --machine");
    }
  });
}

void add_score_flags(Subcommand& command, PlanFlags& flags) {
  command.add_choice("--objective", flags.options.objective,
                     {{"siblings", Objective::siblings}, {"traffic", Objective::traffic}},
                     "Fewest splits, then strays (siblings, the default), or their least sum");
  command.add_fraction("--imbalance", flags.options.imbalance, false,
                       "How far a node's load may exceed its share (default 0.03, or 3%)");
  command.add_fraction("--min-load", flags.options.min_load, true,
                       "The least part of its share that every node gets (default 0)");
  command.add_switch("--connected", flags.options.connected,
                     "Keep each node's entities connected, within each component");
  command.add_switch("--strict", flags.strict,
                     "Exit with 3 if the plan misses its limits or --connected");
  command.add_number("--threads", "N", flags.options.threads, 0,
                     "a whole number, or 0 for every core",
                     "Most threads to use (default 0: every core); no result depends on it");
  add_json_flag(command, flags.json);
}

void add_effort_flag(Subcommand& command, PlanFlags& flags, const char* help) {
  command.add_choice(
      "--effort", flags.options.effort,
      {{"fast", Effort::fast}, {"default", Effort::standard}, {"best", Effort::best}}, help);
}

void add_search_flags(Subcommand& command, PlanFlags& flags) {
  add_effort_flag(command, flags, "How long to search for a better plan and a better lower bound");
  command.add_number("--seed", "N", flags.options.seed, 0, "a whole number from 0 to 2^64 - 1",
                     "The same seed gives the same plan (default 0)");
}

void add_raw_ids_flag(Subcommand& command, bool& raw_ids) {
  command.add_switch("--raw-ids", raw_ids,
                     "Write no apostrophe before ids that a spreadsheet would run");
}

void add_json_flag(Subcommand& command, bool& json) {
  command.add_switch("--json", json, "Print one JSON object instead of the summary");
}

}  // namespace kinplace::app
