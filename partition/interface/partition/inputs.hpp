// What `jobs` and `export` need to know of their inputs beyond the Hierarchy and the Machine.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

struct Document;

/// A way to store a hierarchy in a file.
struct HierarchyFormat {
  /// As options and flags give it.
  std::string_view name;
  /// As messages give it.
  std::string_view title;
  /// With spaces between them.
  std::string_view extensions;
  Hierarchy (*read)(InputFile, const ReadOptions&);
  /// Null where a file needs what no hierarchy has, such as submit files.
  void (*write)(const Hierarchy&, Document&);
};

struct HierarchyFile {
  InputFile file;
  const HierarchyFormat& format;
};

/// Opens a file and finds its format, as read_hierarchy does. Throws InputError.
[[nodiscard]] HierarchyFile open_hierarchy(const std::filesystem::path& path,
                                           const ReadOptions& options);

struct CommandTable {
  Hierarchy hierarchy;
  /// By entity. Empty where the file has no `command` column.
  std::vector<std::string> commands;
};

/// Reads a hierarchy CSV file with its commands. If they `are_jobs` to run, the file must have
/// commands, and every parent must have a row. Throws InputError.
[[nodiscard]] CommandTable read_commands_csv(InputFile file, const ReadOptions& options,
                                             bool are_jobs);

/// Tells whether each node is a whole host, under the name that Slurm knows it by.
[[nodiscard]] bool has_slurm_names(const Machine& machine);

}  // namespace kinplace::detail
