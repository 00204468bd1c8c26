#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "export/request.hpp"

namespace kinplace::app {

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
