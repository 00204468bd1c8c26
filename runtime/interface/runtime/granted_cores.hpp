#pragma once

#include <filesystem>

namespace kinplace::detail {

/// Returns the most cores that the `ranks` on this host may keep busy together, by the quota of
/// their control group and by what Slurm, PBS, Grid Engine or LSF has granted. Such limits need not
/// show in the ranks' binding. With none, the result is the largest int. `root` stands for "/".
[[nodiscard]] int granted_cores(int ranks, const std::filesystem::path& root = "/");

}  // namespace kinplace::detail
