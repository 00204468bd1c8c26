// What the commands that place a hierarchy on their ranks share.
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

/// What rank 0 alone holds.
struct Planned {
  Machine machine;
  Hierarchy hierarchy;
  Plan plan{};
  Score score{};
  /// Empty, or says which ranks are not on the hosts of their nodes.
  std::string misplaced_ranks{};
};

/// Throws InputError, before any long work, unless the call's files, the command's own `inputs`,
/// its `output` and the trace can all be used side by side.
void check_paths(const PlanCall& call, Files inputs,
                 const std::optional<std::filesystem::path>& output);

/// Collective. Rank 0 calls `read`, makes or reads a plan and checks it; the others get nothing.
[[nodiscard]] std::optional<Planned> plan_for_ranks(const PlanCall& call, const Rank& rank,
                                                    Timeline& timeline, const ReadOptions& reading,
                                                    const std::function<Hierarchy()>& read);

}  // namespace kinplace::app
