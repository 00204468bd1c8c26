#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "common/console.hpp"

namespace kinplace::app {

/// A list of paths. An empty path stands for a flag that was not given.
using Files = std::vector<std::filesystem::path>;

/// The flags that say which hierarchy a command reads, and how. It must outlive the parsing.
struct InputFlags {
  std::string path{};
  std::optional<std::filesystem::path> constraints{};
  /// A job journal, whose run times become the weights.
  std::optional<std::filesystem::path> weights{};
  ReadOptions layout{};

  /// Returns the paths of the input, the constraints and the weights, followed by `others`.
  [[nodiscard]] Files files(Files others = {}) const;
};

/// The flags --machine and --nodes, of which at most one is given. It must outlive the parsing.
struct MachineFlags {
  std::optional<std::filesystem::path> path{};
  /// The node count, or 0 if --nodes is not given.
  NodeId nodes = 0;
};

/// Throws InputError if several of `inputs` are standard input.
void require_usable_inputs(const Files& inputs);

/// Returns the options for reading a command's files. Warnings go to `console`. Opening one of
/// `outputs` is refused, which also protects inputs that only another file names.
[[nodiscard]] ReadOptions read_options(const InputFlags& input, Console& console, int threads,
                                       Files outputs);

/// Returns `hierarchy` with --constraints and --weights applied.
[[nodiscard]] Hierarchy amended(Hierarchy hierarchy, const InputFlags& input,
                                const ReadOptions& options);

/// Reads INPUT, and applies --constraints and --weights.
[[nodiscard]] Hierarchy read_input(const InputFlags& input, const ReadOptions& options);

/// Returns the machine that the flags describe. One of the two flags must be given.
[[nodiscard]] Machine machine_of(const MachineFlags& flags, const ReadOptions& options);

}  // namespace kinplace::app
