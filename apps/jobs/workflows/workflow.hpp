#pragma once

#include <filesystem>
#include <memory>

#include <kinplace/partition/files.hpp>

#include "jobs/workflows/job_source.hpp"

namespace kinplace::app {

/// Jobs: entities with commands, each of which runs after its parents.
struct Workflow {
  /// It may be replaced by one with the same entities, as from read_constraints or read_weights.
  Hierarchy hierarchy;
  std::shared_ptr<const JobSource> source;
};

/// Reads a hierarchy CSV with a `command` column, or a DAGMan file with its submit descriptions.
/// Throws InputError, also to name the DAGMan features that cannot be honoured.
[[nodiscard]] Workflow read_workflow(const std::filesystem::path& path,
                                     const ReadOptions& options = {});

/// A job for each of `values`: numbers and ranges as in "1-500,600-700:10", or "@FILE" for the
/// lines of a file. It runs `command` with no shell, and with its value for each {} and its Nth
/// field for each {N}. Throws InputError.
[[nodiscard]] Workflow array_workflow(std::string_view values, std::vector<std::string> command,
                                      const ReadOptions& options = {});

}  // namespace kinplace::app
