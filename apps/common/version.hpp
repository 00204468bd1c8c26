#pragma once

#include <string>
#include <string_view>

namespace kinplace::app {

/// Returns the start of --version: the program's name and version, and the planner's libraries.
[[nodiscard]] std::string planner_version(std::string_view program);

/// Returns the further lines of --version for a program that links the kernels.
[[nodiscard]] std::string_view kernels_version();

}  // namespace kinplace::app
