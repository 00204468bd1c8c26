#pragma once

#include <span>
#include <vector>

#include <sys/types.h>

namespace kinplace::app {

/// Lists the numbered entries of a folder such as /proc.
[[nodiscard]] std::vector<int> numbers_in(const char* folder);

/// Lists this process's descendants, parents first, but for `spared` and those below them. A
/// process group would miss those that have left it.
[[nodiscard]] std::vector<pid_t> descendants(std::span<const pid_t> spared = {});

}  // namespace kinplace::app
