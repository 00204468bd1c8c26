#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "reduce/values.hpp"

namespace kinplace::app {

/// Collective. Writes every rank's rows of `result` in the order of the parents, whole or not at
/// all. Rows stream through rank 0 in bounded chunks, so the ranks need no common file system.
/// Without `names`, the columns of a CSV file are v0, v1 and so on.
/// Returns, on rank 0, how many ids got an apostrophe.
std::int64_t write_result(const PlannedShare& share, const std::filesystem::path& path,
                          const Table& result, std::span<const std::string> names,
                          bool has_raw_ids);

}  // namespace kinplace::app
