// The flags and planning steps of the commands that place a hierarchy on their ranks.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include <kinplace/runtime/planning.hpp>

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

/// Collective. Rank 0 gets the inputs from `read`, which is given the machine of the flags. It
/// makes or reads a plan for them, and checks it. Other ranks get nullopt.
[[nodiscard]] std::optional<Planned> plan_for_ranks(
    const PlanCall& call, const Rank& rank, Timeline& timeline, const ReadOptions& reading,
    const std::function<Planned(const Machine&)>& read);

/// Collective. Returns on every rank the machine that rank 0 reads, or else a node for each rank.
[[nodiscard]] Machine machine_on_all_ranks(const MachineFlags& flags, const Rank& rank,
                                           const ReadOptions& reading);

/// Returns `machine`, or throws InputError unless it has a node for each rank.
[[nodiscard]] Machine with_node_per_rank(Machine machine, const Rank& rank);

/// Collective. Returns `hierarchy` with --constraints and --weights applied.
[[nodiscard]] DistributedHierarchy amended(DistributedHierarchy hierarchy, const InputFlags& input,
                                           const ReadOptions& reading);

/// The inputs, the plan and its score, where each rank holds a block of the entities and is one of
/// the machine's nodes. All calls are collective.
struct PlannedBlocks {
  /// Sets the plan to make(), and scores it, as the phases `plan` and `score`.
  void place(Timeline& timeline, const std::function<Plan()>& make);
  [[nodiscard]] Plan search() const { return make_plan(hierarchy, machine, options); }
  /// Reads a saved plan, and refuses one that was made for fewer nodes.
  [[nodiscard]] Plan read(const std::filesystem::path& path, const ReadOptions& reading) const;
  /// Warns of missed limits and of ranks on other hosts than planned, and applies --strict.
  void judge(const Rank& rank, bool is_strict) const;

  Machine machine;
  DistributedHierarchy hierarchy;
  PlanOptions options;
  Plan plan{};
  Score score{};
};

}  // namespace kinplace::app
