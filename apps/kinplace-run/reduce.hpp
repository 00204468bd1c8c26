#pragma once

#include <optional>

#include <kinplace/commands/reduce_files.hpp>
#include <kinplace/runtime.hpp>

#include "planning.hpp"

namespace kinplace::app {

/// What the command line asks of `reduce`.
struct ReduceCall : PlanCall {
  /// Absent for auto.
  std::optional<DeviceKind> device{};
  ReduceFiles files{};
  bool roofline = false;
};

/// Collective.
void run_reduce(const ReduceCall& call, const Rank& rank);

}  // namespace kinplace::app
