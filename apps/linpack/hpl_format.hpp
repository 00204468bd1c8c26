// Reads the input file of HPL 2.3, and formats results as HPL does, for existing scripts to parse.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "linpack/layout.hpp"

namespace kinplace::app::linpack {

/// The requested runs, and where their result lines go.
struct RunList {
  std::vector<Problem> problems{};
  std::optional<std::filesystem::path> output{};
  bool is_for_stderr = false;
  /// The file and line, if any, that prefix an error about N, the block size or the grid.
  std::string place_of_n{};
  std::string place_of_block{};
  std::string place_of_grid{};
  std::vector<std::string> warnings{};
};

/// Lists the runs in HPL's order: by grid, then N, then block. Throws InputError.
[[nodiscard]] RunList read_hpl_file(const std::filesystem::path& path);

[[nodiscard]] std::string result_lines(const Problem& problem, const LinpackRun& run);
[[nodiscard]] std::string closing_lines(std::span<const LinpackRun> runs);

}  // namespace kinplace::app::linpack
