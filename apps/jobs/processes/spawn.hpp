#pragma once

#include <array>
#include <string>
#include <vector>

#include <sys/types.h>

#include "jobs/processes/launch.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// Starts commands. The calling process must have one thread and no signal handlers.
class Spawner {
 public:
  /// Throws std::runtime_error.
  explicit Spawner(std::vector<std::string> environment);

  /// Starts a command in its own process group, with no signal blocked. The kernel kills that group
  /// if this process dies. Throws std::runtime_error with the cause.
  [[nodiscard]] pid_t spawn(Launch launch, const Descriptor& log) const;

 private:
  std::vector<std::string> environment_;
  /// The ends of a pipe that only this process holds. When either closes, the other has SIGKILL
  /// sent to its owner, which is the process group of the latest command.
  std::array<Descriptor, 2> lifeline_;
};

}  // namespace kinplace::app
