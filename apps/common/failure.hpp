#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include <kinplace/partition/score.hpp>

#include "common/console.hpp"

namespace kinplace::app {

/// Scripts rely on these.
enum ExitCode : int {
  exit_done = 0,
  exit_failed = 1,     ///< While running.
  exit_bad_input = 2,  ///< The call, an input or an output path.
  exit_unmet = 3,      ///< Limits, with --strict.
};

/// A plan misses its limits, and --strict forbids that.
class LimitsMissed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Failure {
  ExitCode code = exit_failed;
  std::string message{};
};

/// How a program ends because of `error`.
[[nodiscard]] Failure describe_failure(const std::exception& error);

/// For a plan that misses its limits, warns, or under `strict` throws LimitsMissed.
void enforce_limits(const Score& score, bool strict, Console& console);

}  // namespace kinplace::app
