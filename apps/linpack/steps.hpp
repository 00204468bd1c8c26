// The steps of a run other than the factorisation: generate a system, solve it, and check it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "linpack/part.hpp"
#include "partition/scramble.hpp"

namespace kinplace::app::linpack {

/// Returns a value uniform in ±0.5. It is SplitMix64 of the position, so any layout gets the same.
[[nodiscard]] inline double system_element(Index row, Index col) {
  const auto bits = static_cast<std::uint64_t>((row << 32) + col + 1) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<double>(static_cast<std::int64_t>(scramble(bits))) * 0x1p-64;
}

void generate(Part& part);

/// Collective. Returns |Ax - b| / (eps * (|A| |x| + |b|) * n) in the maximum norm, regenerating A
/// and b on the host. `x` has a value for each local column, and -1 for column n.
[[nodiscard]] double scaled_residual(const Grid& grid, std::span<const double> x);

/// Collective. Solves the factored system. Returns x for each local column, and -1 for column n.
[[nodiscard]] std::vector<double> substitute_back(Part& part);

/// A callback with each step's name as it starts, and the rank's part once that is generated.
using StepWatcher = std::function<void(std::string_view, Part*)>;

/// Collective. Generates, solves and checks one system on the first P * Q ranks of `comm`. All
/// ranks get the result.
[[nodiscard]] LinpackRun timed_run(const Communicator& comm, const Device& device,
                                   const Problem& problem, const StepWatcher& watch);

}  // namespace kinplace::app::linpack
