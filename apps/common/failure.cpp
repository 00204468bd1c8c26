#include "common/failure.hpp"

#include <new>
#include <string_view>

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
    // The runtime library's bad_alloc names the rank in its message, so that message is kept.
    constexpr std::string_view cause = "out of memory";
    const std::string_view told = error.what();
    return {exit_failed, fmt::format("{}; ask for more, or raise the limit of 'ulimit -v'",
                                     told.starts_with(cause) ? told : cause)};
  }
  if (std::string_view(error.what()).starts_with("pthread_create")) {  // thrown by oneTBB
    return {exit_failed,
            "cannot start a thread; lower --threads, or raise the limits of 'ulimit -v' and '-u'"};
  }
  return {exit_failed, error.what()};
}

void warn_of_limits(const Score& score, bool strict, Console& console) {
  if (!score.balanced && (!strict || !score.broken_constraint.empty())) {
    console.warn("the plan misses its limits: " + score.imbalance_cause);
  }
}

void enforce_verdict(const Score& score, bool strict) {
  if (!score.broken_constraint.empty()) {
    throw PlanRefused("the plan breaks a hard constraint: " + score.broken_constraint);
  }
  if (!score.balanced && strict) {
    throw PlanRefused(
        fmt::format("the plan misses its limits: {}; raise --imbalance or leave out --strict",
                    score.imbalance_cause));
  }
}

}  // namespace kinplace::app
