#include "common/failure.hpp"

#include <new>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::app {

Failure describe_failure(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    return {exit_bad_input, error.what()};
  }
  if (dynamic_cast<const PlanRefused*>(&error) != nullptr ||
      dynamic_cast<const ConflictError*>(&error) != nullptr) {
    return {exit_unmet, error.what()};
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {exit_failed, "out of memory"};
  }
  return {exit_failed, error.what()};
}

void enforce_verdict(const Score& score, bool strict, Console& console) {
  if (!score.balanced) {
    const std::string message =
        fmt::format("the plan misses its limits: {}", score.imbalance_cause);
    if (strict && score.broken_constraint.empty()) {
      throw PlanRefused(message + "; raise --imbalance or leave out --strict");
    }
    console.warn(message);
  }
  if (!score.broken_constraint.empty()) {
    throw PlanRefused(
        fmt::format("the plan breaks a hard constraint: {}", score.broken_constraint));
  }
}

}  // namespace kinplace::app
