#pragma once

#include <filesystem>
#include <span>

#include "probe/results.hpp"

namespace kinplace::app {

/// Writes a machine CSV with a node for each rank, named as the slots of a hostfile are. Throws
/// InputError or OutputError.
void write_machine_file(const std::filesystem::path& path, std::span<const ProbedRank> ranks);

}  // namespace kinplace::app
