// What the `jobs` and `export` commands need from their input files beyond Hierarchy and Machine.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "partition/job_request.hpp"
#include "partition/tables/csv_table.hpp"
#include "partition/text/input_file.hpp"

namespace kinplace::detail {

struct Document;

/// A file format for hierarchies, with its reader and its writer.
struct HierarchyFormat {
  /// The name that options and flags use for the format.
  std::string_view name;
  /// The name that messages use for the format.
  std::string_view title;
  /// The format's file extensions, separated by spaces.
  std::string_view extensions;
  Hierarchy (*read)(InputFile, const ReadOptions&);
  /// The writer, or null if the format needs data that a hierarchy lacks, such as submit files.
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
  /// The command of each entity. The vector is empty if the file has no `command` column.
  std::vector<std::string> commands;
  /// The `cpus`, `gpus` and `timeout` of each entity, or an empty vector with no such column.
  std::vector<JobRequest> requests;
};

/// Returns the columns by which the header of a hierarchy is found, if it may have no parents.
[[nodiscard]] TableLayout job_table_layout();

/// Reads a hierarchy CSV file with its commands. If they `are_jobs` to run, the file must have
/// commands, and every parent must have a row. Throws InputError.
[[nodiscard]] CommandTable read_commands_csv(InputFile file, const ReadOptions& options,
                                             bool are_jobs);

/// Tells whether each node is a whole host and has the name that Slurm knows it by.
[[nodiscard]] bool has_slurm_names(const Machine& machine);

}  // namespace kinplace::detail
