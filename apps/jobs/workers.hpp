// Carries launches from rank 0 to the keepers of all ranks, and their exits back.
#pragma once

#include <optional>

#include <kinplace/partition/machine.hpp>

#include "jobs/processes/keeper.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

struct NodeExit {
  NodeId node = 0;
  Exit exit{};
};

/// Rank 0's handle on the ranks that run jobs, itself included.
class WorkerRanks {
 public:
  WorkerRanks(const Communicator& comm, Keeper& keeper) : comm_(comm), keeper_(keeper) {}

  /// Starts a command on `node`, which must be idle.
  void start(NodeId node, const Launch& launch);
  /// Waits a few milliseconds at most for an exit. Throws std::runtime_error if a keeper has died.
  [[nodiscard]] std::optional<NodeExit> next_exit();
  /// Makes the other ranks return from serve(), whether they are busy or not.
  void dismiss();

 private:
  const Communicator& comm_;
  Keeper& keeper_;
  Stopwatch quiet_;
};

/// Runs the commands that rank 0 sends, until it dismisses this rank.
void serve(const Communicator& comm, Keeper& keeper);

}  // namespace kinplace::app
