#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "export/request.hpp"

namespace kinplace::app {

/// Returns the folder to submit the exported DAG from: its own, or the working folder for a pipe.
[[nodiscard]] std::filesystem::path submit_folder(const ExportRequest& request);

/// Returns `to` relative to `from`, following symlinks, or "" if they are equal. Throws InputError.
[[nodiscard]] std::filesystem::path relative_path(const std::filesystem::path& from,
                                                  const std::filesystem::path& to);

/// Returns a ClassAd expression that only the slots of the job's planned host satisfy.
[[nodiscard]] std::string host_requirement(const ExportRequest& request, EntityIndex job);

struct DagCopy {
  /// The folder that the input DAG's paths are relative to.
  std::filesystem::path origin{};
  /// The lines to append to each splice, by its scope. A DAG cannot name a job inside a splice.
  std::map<std::string, std::string> endings{};
};

/// Copies the input DAG, with its paths rewritten for submit_folder(). Included files are inlined,
/// and each splice becomes a separate file in Export::parts. Throws InputError.
[[nodiscard]] Export copy_dag(const DagCopy& copy, const ExportRequest& request);

}  // namespace kinplace::app
