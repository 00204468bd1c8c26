#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/workflows/workflow.hpp"
#include "partition/parts/parcel.hpp"

namespace kinplace::app {

/// An order from rank 0 to run a command.
struct Launch {
  /// A number that the command's Exit repeats.
  std::int32_t tag = 0;
  Command command{};
  std::string log{};
  /// Whether to append to the log instead of truncating it.
  bool continues_log = false;
  /// The time limit in seconds, or 0 for none.
  double timeout = 0;
  /// The logical CPUs that the command is bound to.
  std::vector<int> cpus{};
  /// How many cores it may keep busy, and whether the job asked for that many.
  int cores = 1;
  bool has_asked_for_cores = false;
};

/// Serialises a launch. The result is never empty.
[[nodiscard]] Parcel encode(const Launch& launch);
[[nodiscard]] Launch decode_launch(Parcel parcel);

/// Returns an Exit of the kind not_run or lost, with `cause` as its message.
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

/// Returns the array of pointers, ending in null, that exec takes.
[[nodiscard]] std::vector<char*> exec_list(std::vector<std::string>& words);

}  // namespace kinplace::app
