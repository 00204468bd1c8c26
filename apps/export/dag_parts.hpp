// The parts of which exported DAGs are made.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "export/request.hpp"

namespace kinplace::app {

/// The folder that the exported DAG is submitted from: its own, or for a pipe the working folder.
[[nodiscard]] std::filesystem::path submit_folder(const ExportRequest& request);

/// The way from one folder to a path, where links are followed as by a change of folder. Empty
/// where the two are the same. Throws InputError.
[[nodiscard]] std::filesystem::path way_between(const std::filesystem::path& from,
                                                const std::filesystem::path& to);

/// A ClassAd expression that only the slots of the job's planned host meet.
[[nodiscard]] std::string host_requirement(const ExportRequest& request, EntityIndex job);

/// How to copy the input's DAG.
struct DagCopy {
  /// The folder that its paths start from.
  std::filesystem::path origin{};
  /// Lines to add, by the scope of the splice that they are for. DAGMan lets no DAG name a job
  /// inside a splice.
  std::map<std::string, std::string> endings{};
};

/// The DAG as its files have it, for submit_folder(). Included files stand in place, and each
/// splice becomes a part. Throws InputError.
[[nodiscard]] Export copy_dag(const DagCopy& copy, const ExportRequest& request);

}  // namespace kinplace::app
