#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "jobs/processes/spawn.hpp"

namespace kinplace::app {

/// Runs commands, and ends every process that they leave behind. The calling process must adopt
/// orphans, lead its own session, and have every signal blocked.
class Supervisor {
 public:
  /// A running command is ended as soon as `rank_socket` becomes readable, as it does when its
  /// other end is closed.
  Supervisor(int rank_socket, std::vector<std::string> environment);

  /// Runs a command, and returns when it and all its descendants are gone.
  [[nodiscard]] Exit run(Launch launch);

 private:
  [[nodiscard]] Exit watch(Launch launch, const Descriptor& log);
  /// Reaps the children that have ended. Returns false if none is left.
  bool reap();
  /// Sleeps up to `seconds`, until a child ends or `also` is readable. Returns whether `also` is.
  bool pause(double seconds, int also = -1);
  /// Waits briefly for an exited command's background processes, and returns false if any go on.
  /// Daemons, which have their own session, do not count.
  [[nodiscard]] bool await_background_work();
  void end_descendants();

  int rank_socket_;
  Spawner spawner_;
  Descriptor child_signals_;
  /// The running command's process, or 0 once it is reaped.
  pid_t process_ = 0;
  Exit exit_;
};

}  // namespace kinplace::app
