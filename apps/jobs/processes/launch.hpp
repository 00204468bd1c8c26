#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/workflows/workflow.hpp"

namespace kinplace::app {

/// An order from rank 0 to run a command.
struct Launch {
  Command command{};
  std::string log{};
  /// Whether to append to the log instead of truncating it.
  bool continues_log = false;
  /// The time limit in seconds, or 0 for none.
  double timeout = 0;
};

/// Serialises a launch. The result is never empty.
[[nodiscard]] std::string encode(const Launch& launch);
[[nodiscard]] Launch decode_launch(std::string_view bytes);

/// Returns an Exit of the kind not_started or lost, with `cause` as its message.
[[nodiscard]] Exit exit_because(Exit::Kind kind, std::string_view cause);

/// Returns a phrase such as "exited with 3", or "" for a success.
[[nodiscard]] std::string describe_failure(const Exit& exit);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Returns the words of a shell line that uses no shell syntax or builtin, and otherwise none.
/// Starting such a program directly, as make does, saves a third of a job's startup time.
[[nodiscard]] std::vector<std::string> words_of_plain_line(std::string_view line);

/// Returns this process's environment without the MPI launcher's variables, which would make a job
/// that uses MPI mistake itself for this rank. The user's own MPI settings stay.
[[nodiscard]] std::vector<std::string> environment_for_jobs();

/// Starts a command in its own process group, with no signal blocked. The calling process must have
/// one thread and no signal handlers. Throws std::runtime_error with the cause.
[[nodiscard]] pid_t spawn(Launch launch, const std::vector<std::string>& environment);

}  // namespace kinplace::app
