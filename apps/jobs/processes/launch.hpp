#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "jobs/workflows/job_source.hpp"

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

}  // namespace kinplace::app
