#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

struct CommandTable {
  Hierarchy hierarchy;
  /// By entity. Empty where the file has no `command` column.
  std::vector<std::string> commands;
};

/// Reads a hierarchy CSV file with its commands. If they `are_jobs` to run, the file must have
/// commands, and every parent must have a row. Throws InputError.
[[nodiscard]] CommandTable read_commands_csv(InputFile file, const ReadOptions& options,
                                             bool are_jobs);

}  // namespace kinplace::detail
