#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

#include "common/library.hpp"
#include "jobs/processes/launch.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// A child process that runs a rank's commands one at a time. It outlives the rank just long enough
/// to end them, which a rank cannot do after SIGKILL. Failures throw std::runtime_error.
class Keeper {
 public:
  /// Forks the process. `journal` is the path of the run's journal, or empty.
  explicit Keeper(const std::string& journal);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Ends any running command, and waits for the process to exit.
  ~Keeper();

  /// Starts a command, given as an encoded Launch.
  void start(std::string_view launch);
  /// Waits up to `seconds` for the command to end. Returns nullopt if it is still running.
  [[nodiscard]] std::optional<Exit> wait(double seconds);

 private:
  Descriptor socket_;
  pid_t process_ = -1;
};

}  // namespace kinplace::app
