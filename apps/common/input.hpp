#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "common/console.hpp"

namespace kinplace::app {

/// Paths, of which the empty ones stand for flags that were not given.
using Files = std::vector<std::filesystem::path>;

/// The hierarchy that a command reads. It must outlive the parsing.
struct InputFlags {
  std::string path{};
  std::optional<std::filesystem::path> constraints{};
  /// A journal.
  std::optional<std::filesystem::path> weights{};
  /// What the flags say about reading.
  ReadOptions layout{};

  /// Its own files, and `others`.
  [[nodiscard]] Files files(Files others = {}) const;
};

/// The machine that a command plans for: at most one of the two. It must outlive the parsing.
struct MachineFlags {
  std::optional<std::filesystem::path> path{};
  /// 0 where --nodes is not given.
  NodeId nodes = 0;
};

/// Throws InputError if several of `inputs` are standard input.
void require_usable_inputs(const Files& inputs);

/// The options for reading all of a command's files. Warnings go to `console`. A file that is one
/// of `outputs` is refused, so that one which only another file names is safe too.
[[nodiscard]] ReadOptions read_options(const InputFlags& input, Console& console, int threads,
                                       Files outputs);

/// `hierarchy` with what --constraints and --weights add to it.
[[nodiscard]] Hierarchy amended(Hierarchy hierarchy, const InputFlags& input,
                                const ReadOptions& options);

/// Reads INPUT, and amends it.
[[nodiscard]] Hierarchy read_input(const InputFlags& input, const ReadOptions& options);

/// One of the flags must be given.
[[nodiscard]] Machine machine_of(const MachineFlags& flags, const ReadOptions& options);

}  // namespace kinplace::app
