#pragma once

#include <string>
#include <string_view>

namespace kinplace::app {

/// For --version: the program's name and version, and what the planner was built with.
[[nodiscard]] std::string planner_version(std::string_view program);

/// The lines that follow where the program has the kernels too.
[[nodiscard]] std::string_view kernels_version();

}  // namespace kinplace::app
