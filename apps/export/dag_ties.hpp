// What both kinds of exported DAG share.
#pragma once

#include <filesystem>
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

}  // namespace kinplace::app
