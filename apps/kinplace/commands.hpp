#pragma once

#include <optional>
#include <string>

#include "common/console.hpp"
#include "common/flags.hpp"

namespace kinplace::app {

/// What the command line asks for.
struct Call {
  InputFlags input{};
  NodeId nodes = 0;
  /// The plan that `check` reads.
  std::string plan{};
  /// Where `plan` writes.
  std::optional<std::string> output{};
  PlanFlags flags{};
};

void run_plan(const Call& call, Console& console);
void run_check(const Call& call, Console& console);

}  // namespace kinplace::app
