#pragma once

#include "common/command_line.hpp"
#include "common/input.hpp"

namespace kinplace::app {

struct PlanFlags {
  PlanOptions options{};
  bool strict = false;
  bool json = false;
};

/// Adds INPUT, --constraints, --weights, and the flags that say how to read files. Returns INPUT.
Flag add_input_flags(Subcommand& command, InputFlags& input);

Flag add_machine_flag(Subcommand& command, MachineFlags& machine);

/// Adds --nodes and --machine, which exclude each other.
void add_machine_flags(Subcommand& command, MachineFlags& machine, bool is_required);

/// Adds --objective, --imbalance, --min-load, --connected, --strict, --threads and --json, for a
/// command that scores a plan.
void add_score_flags(Subcommand& command, PlanFlags& flags);

void add_effort_flag(Subcommand& command, PlanFlags& flags, const char* help);

/// Adds --effort and --seed, for a command that makes a plan.
void add_search_flags(Subcommand& command, PlanFlags& flags);

void add_raw_ids_flag(Subcommand& command, bool& raw_ids);
void add_json_flag(Subcommand& command, bool& json);

}  // namespace kinplace::app
