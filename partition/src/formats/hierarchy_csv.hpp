#pragma once

#include <filesystem>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Reads a file with a row for each link: id, parent and weights. Throws InputError.
[[nodiscard]] Hierarchy read_hierarchy_csv(const std::filesystem::path& path,
                                           const ReadOptions& options);

}  // namespace kinplace::detail
