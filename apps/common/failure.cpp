#include "common/failure.hpp"

#include <algorithm>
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
  if (!score.disconnection.empty() &&
      (!strict || !score.broken_constraint.empty() || !score.balanced)) {
    console.warn(score.disconnection);
  }
}

void enforce_verdict(const Score& score, bool strict) {
  if (!score.broken_constraint.empty()) {
    throw PlanRefused("the plan breaks a hard constraint: " + score.broken_constraint);
  }
  if (!score.balanced && strict) {
    const bool is_over = std::ranges::any_of(
        score.loads, [](const Balance& balance) { return balance.overloaded_nodes > 0; });
    throw PlanRefused(fmt::format("the plan misses its limits: {}; {} or leave out --strict",
                                  score.imbalance_cause,
                                  is_over ? "raise --imbalance" : "lower --min-load"));
  }
  if (!score.disconnection.empty() && strict) {
    throw PlanRefused(score.disconnection + "; raise --imbalance or leave out --strict");
  }
}

}  // namespace kinplace::app
