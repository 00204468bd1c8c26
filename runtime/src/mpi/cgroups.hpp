#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// Returns the folders of this process's control groups (v1 or v2) that may hold limits of the
/// `controller`, each after its ancestors. `root` stands for "/".
[[nodiscard]] std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                                const std::filesystem::path& root);

}  // namespace kinplace::detail
