// The steps of one run beside the factorisation: generate a random system, solve it, and check it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "linpack/part.hpp"
#include "partition/scramble.hpp"

namespace kinplace::app::linpack {

/// Uniform from -0.5 to 0.5, by SplitMix64 of its place, so that no grid or block size changes it.
[[nodiscard]] inline double system_element(Index row, Index col) {
  const auto bits = static_cast<std::uint64_t>((row << 32) + col + 1) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<double>(static_cast<std::int64_t>(scramble(bits))) * 0x1p-64;
}

void generate(Part& part);

/// Collective. |Ax - b| / (eps * (|A| |x| + |b|) * n) in the maximum norm, from elements that the
/// host generates afresh. `x` has a value for each of the rank's columns, and -1 for column n.
[[nodiscard]] double scaled_residual(const Grid& grid, std::span<const double> x);

/// Collective, after the factorisation. Returns the unknown of each of the rank's columns, and -1
/// for column n.
[[nodiscard]] std::vector<double> substitute_back(Part& part);

/// Is told each step's name as it starts, with the rank's part once that is generated.
using StepWatcher = std::function<void(std::string_view, Part*)>;

/// Collective. Generates, solves and checks one system on the first ranks of `comm`, which are
/// enough. All ranks get the result.
[[nodiscard]] LinpackRun timed_run(const Communicator& comm, const Device& device,
                                   const Problem& problem, const StepWatcher& watch);

}  // namespace kinplace::app::linpack
