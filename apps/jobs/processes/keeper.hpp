#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

#include "common/library.hpp"
#include "jobs/processes/launch.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// A process that runs a rank's commands, one at a time. It outlives the rank just long enough to
/// end them, which the rank could not do itself after SIGKILL. Failures are std::runtime_error.
class Keeper {
 public:
  /// `journal` is the path of the run's, or empty.
  explicit Keeper(const std::string& journal);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Ends any command, and waits for that.
  ~Keeper();

  /// Takes an encoded Launch.
  void start(std::string_view launch);
  /// Sleeps until the command has ended, but for no more than `seconds`.
  [[nodiscard]] std::optional<Exit> wait(double seconds);

 private:
  Descriptor socket_;
  pid_t process_ = -1;
};

}  // namespace kinplace::app
