#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include <kinplace/partition/score.hpp>

#include "common/console.hpp"

namespace kinplace::app {

/// The programs' exit codes. Users' scripts rely on these values.
enum ExitCode : int {
  exit_done = 0,
  exit_failed = 1,     ///< Something failed while running.
  exit_bad_input = 2,  ///< An argument, an input or an output path is wrong.
  exit_unmet = 3,      ///< Hard constraints are not met, or with --strict the load limits.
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

/// Returns the exit code and the message with which `error` ends a program.
[[nodiscard]] Failure describe_failure(const std::exception& error);

/// Warns of missed limits and disconnected nodes, unless enforce_verdict will name them.
void warn_of_limits(const Score& score, bool strict, Console& console);

/// Throws PlanRefused for a broken constraint, and under `strict` for missed limits.
void enforce_verdict(const Score& score, bool strict);

}  // namespace kinplace::app
