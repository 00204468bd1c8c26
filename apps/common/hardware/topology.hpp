#pragma once

#include <cstdint>
#include <vector>

namespace kinplace::app {

/// Returns the logical CPUs that a process may run on, or with 0 this thread. They are ascending,
/// and there is at least one.
[[nodiscard]] std::vector<int> allowed_cpus(int process = 0);

/// Returns the lowest-numbered logical CPU on the same physical core as `cpu`.
[[nodiscard]] int core_of(int cpu);

struct LastCaches {
  std::int64_t own = 0;   ///< The bytes of the last-level cache that one CPU uses.
  std::int64_t host = 0;  ///< The bytes of all such caches on the host, assuming they are equal.
};

/// Returns the last-level cache sizes for `cpu`, or a guess if the system does not report them.
[[nodiscard]] LastCaches last_caches(int cpu);

}  // namespace kinplace::app
