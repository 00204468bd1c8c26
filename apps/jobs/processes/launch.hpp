// How a job's command travels to a rank and is started there.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "jobs/workflows/workflow.hpp"

namespace kinplace::app {

/// An order from rank 0 to run a command.
struct Launch {
  Command command{};
  std::string log{};
  /// Whether what the log holds is kept.
  bool continues_log = false;
  /// Seconds, or 0.
  double timeout = 0;
};

/// Never empty.
[[nodiscard]] std::string encode(const Launch& launch);
[[nodiscard]] Launch decode_launch(std::string_view bytes);

/// An exit of the kind not_started or lost.
[[nodiscard]] Exit exit_because(Exit::Kind kind, std::string_view cause);

/// Such as "exited with 3". Empty for a success.
[[nodiscard]] std::string describe_failure(const Exit& exit);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Returns the words of a shell line that only names a program and plain words, and otherwise
/// nothing. Starting the program directly, as make does, saves a third of a job's start.
[[nodiscard]] std::vector<std::string> words_of_plain_line(std::string_view line);

/// This process's environment without what an MPI launcher added, which would make a job that is
/// an MPI program take itself for this rank. The user's own MPI settings stay.
[[nodiscard]] std::vector<std::string> environment_for_jobs();

/// Starts a command in a process group of its own, with no signal blocked. Only for a process that
/// has one thread and no signal handler. Throws std::runtime_error with the cause.
[[nodiscard]] pid_t spawn(Launch launch, const std::vector<std::string>& environment);

}  // namespace kinplace::app
