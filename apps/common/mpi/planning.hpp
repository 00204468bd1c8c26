// The flags and planning steps of the commands that place a hierarchy on their ranks.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "common/flags.hpp"
#include "common/mpi/mpi_program.hpp"
#include "common/mpi/timeline.hpp"

namespace kinplace::app {

struct PlanCall {
  InputFlags input{};
  MachineFlags machine{};
  std::optional<std::filesystem::path> plan{};
  std::optional<std::filesystem::path> trace{};
  PlanFlags flags{};
};

/// Adds the flags of the input, the machine, the planner and the trace. Returns INPUT.
Flag add_plan_flags(Subcommand& command, PlanCall& call);

/// The inputs, the plan and its score. Only rank 0 holds them.
struct Planned {
  Machine machine;
  Hierarchy hierarchy;
  Plan plan{};
  Score score{};
  /// A message about the ranks that are not on their planned hosts, or empty if all are.
  std::string misplaced_ranks{};
};

/// Throws InputError if the call's files, the extra `inputs`, `output` and the trace conflict or an
/// output cannot be written. Call it before any long work.
void check_paths(const PlanCall& call, Files inputs,
                 const std::optional<std::filesystem::path>& output);

/// Collective. Rank 0 calls `read`, makes or reads a plan, and checks it. Other ranks get nullopt.
[[nodiscard]] std::optional<Planned> plan_for_ranks(const PlanCall& call, const Rank& rank,
                                                    Timeline& timeline, const ReadOptions& reading,
                                                    const std::function<Hierarchy()>& read);

}  // namespace kinplace::app
