#pragma once

#include <optional>

#include <kinplace/partition/machine.hpp>

#include "jobs/doorbell.hpp"
#include "jobs/processes/keeper.hpp"

namespace kinplace::app {

/// Carries launches from rank 0 to the keepers of all ranks, itself included, and their exits back.
class WorkerRanks {
 public:
  /// Collective. The arguments must outlive this.
  WorkerRanks(const Communicator& comm, Keepers& keepers)
      : comm_(comm), keepers_(keepers), bell_(comm) {}

  /// For the other ranks: runs the commands that rank 0 sends, until it dismisses them.
  void serve(int slots);

  /// Starts a command on `node`, which must have a free slot.
  void start(NodeId node, const Launch& launch);
  /// Waits a moment at most for an exit. Throws std::runtime_error if a keeper has died.
  [[nodiscard]] std::optional<Exit> next_exit();
  /// Makes the other ranks return from serve(), whether they are busy or not.
  void dismiss();

 private:
  void relay(int slots);
  void send(int destination, const void* bytes, std::size_t size) const;
  /// Sleeps until a command of this rank ends, or it is time to look for a message.
  [[nodiscard]] std::optional<Exit> pause(bool expects_message);

  const Communicator& comm_;
  Keepers& keepers_;
  Doorbell bell_;
  /// The time since the last launch or exit.
  Stopwatch quiet_;
};

}  // namespace kinplace::app
