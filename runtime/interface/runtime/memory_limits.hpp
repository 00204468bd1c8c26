#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "runtime/communicator.hpp"

namespace kinplace::detail {

/// A limit on the memory that a group of processes may use together.
struct MemoryLimit {
  /// The limit's id on this host: 0 for physical memory, > 0 for a cgroup, < 0 for `ulimit -v`.
  std::int64_t key = 0;
  std::int64_t bytes = 0;
};

/// Returns the limits of this process's cgroup (v1 or v2) and its ancestors. `root` stands for "/".
[[nodiscard]] std::vector<MemoryLimit> cgroup_limits(const std::filesystem::path& root = "/");

/// Returns the cgroup limits, the host's physical memory, and any limit on the address space.
[[nodiscard]] std::vector<MemoryLimit> memory_limits();

/// Collective. Divides each limit evenly among the ranks of `host` that it applies to, and returns
/// the smallest of this rank's shares.
[[nodiscard]] std::int64_t memory_share(const Communicator& host,
                                        const std::vector<MemoryLimit>& limits);

}  // namespace kinplace::detail
