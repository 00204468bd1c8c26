#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "common/library.hpp"
#include "jobs/processes/launch.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// Runs commands, and ends all that they leave behind. It takes over the calling process, which
/// must be fresh from a fork with every signal blocked.
class Supervisor {
 public:
  /// Closes every descriptor but the standard ones and `lifeline`. A command is ended as soon as
  /// that becomes readable, as it does when its other end is closed.
  explicit Supervisor(int lifeline);

  /// Returns when the command and all its descendants are gone.
  [[nodiscard]] Exit run(Launch launch);

 private:
  /// Collects the children that have ended. False if none is left.
  bool reap();
  /// Sleeps until a child ends, or `also` is readable: then true.
  bool pause(double seconds, int also = -1);
  /// Gives what an exited command left running a moment to end, and returns false if some goes on.
  /// A daemon, which has a session of its own, is no part of the job's work.
  [[nodiscard]] bool await_background_work();
  void end_descendants();

  int lifeline_;
  std::vector<std::string> environment_;
  Descriptor child_signals_;
  /// The command, until it is collected.
  pid_t process_ = 0;
  Exit exit_;
};

}  // namespace kinplace::app
