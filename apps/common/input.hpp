#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "common/console.hpp"

namespace kinplace::app {

/// The hierarchy that a command reads. It must outlive the parsing.
struct InputFlags {
  std::string path{};
  /// Only the format and the columns count.
  ReadOptions layout{};

  /// The files that an output must not replace.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// Warnings go to `console`.
[[nodiscard]] Hierarchy read_input(const InputFlags& input, Console& console, int threads);

}  // namespace kinplace::app
