#pragma once

#include <cstdint>
#include <vector>

namespace kinplace::app {

/// Returns the logical CPUs that this thread may run on, ascending. There is at least one.
[[nodiscard]] std::vector<int> allowed_cpus();

/// Returns the lowest-numbered logical CPU on the same physical core as `cpu`.
[[nodiscard]] int core_of(int cpu);

struct LastCaches {
  std::int64_t own = 0;   ///< The bytes of the last-level cache that one CPU uses.
  std::int64_t host = 0;  ///< The bytes of all such caches on the host, assuming they are equal.
};

/// Returns the last-level cache sizes for `cpu`, or a guess if the system does not report them.
[[nodiscard]] LastCaches last_caches(int cpu);

}  // namespace kinplace::app
