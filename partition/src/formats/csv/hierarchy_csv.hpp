#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// Reads a file with a row for each link: id, parent and weights. Throws InputError.
[[nodiscard]] Hierarchy read_hierarchy_csv(InputFile file, const ReadOptions& options);

struct CommandTable {
  Hierarchy hierarchy;
  std::vector<std::string> commands;  ///< By entity.
};

/// The same for a file that must have a `command` column.
[[nodiscard]] CommandTable read_commands_csv(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
