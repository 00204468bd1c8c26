#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "common/library.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// The most memory that some processes may use together.
struct MemoryLimit {
  /// The same for all processes of a host that are under it: 0 for the host's memory, above 0 for a
  /// control group, and below for an address space.
  std::int64_t key = 0;
  std::int64_t bytes = 0;
};

/// Those of this process's control groups and of all above them, in version 1 or 2. `root` stands
/// for "/".
[[nodiscard]] std::vector<MemoryLimit> cgroup_limits(const std::filesystem::path& root = "/");

/// Those, the host's memory, and the limit on this process's address space.
[[nodiscard]] std::vector<MemoryLimit> memory_limits();

/// Collective. Each limit is divided among the ranks of `host` that are under it, and the least of
/// this rank's parts counts.
[[nodiscard]] std::int64_t memory_share(const Communicator& host,
                                        const std::vector<MemoryLimit>& limits);

}  // namespace kinplace::app
