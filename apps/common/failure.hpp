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
  exit_unmet = 3,      ///< Hard constraints, or with --strict limits.
};

/// A plan breaks a hard constraint, or misses its limits under --strict.
class PlanRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Failure {
  ExitCode code = exit_failed;
  std::string message{};
};

/// How a program ends because of `error`.
[[nodiscard]] Failure describe_failure(const std::exception& error);

/// Warns of missed limits, unless enforce_verdict will refuse the plan for them.
void warn_of_limits(const Score& score, bool strict, Console& console);

/// Throws PlanRefused for a broken constraint, and under `strict` for missed limits.
void enforce_verdict(const Score& score, bool strict);

}  // namespace kinplace::app
