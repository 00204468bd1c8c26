// The processors of this host, as hwloc describes them.
#pragma once

#include <cstdint>
#include <vector>

namespace kinplace::app {

/// The processors that this process may run on, ascending. There is at least one.
[[nodiscard]] std::vector<int> allowed_cpus();

/// The lowest processor on the same core as `cpu`.
[[nodiscard]] int core_of(int cpu);

struct LastCaches {
  std::int64_t own = 0;   ///< The bytes of the last level that a processor reaches.
  std::int64_t host = 0;  ///< Of all of them, if they are alike.
};

/// A guess where the system does not tell.
[[nodiscard]] LastCaches last_caches(int cpu);

}  // namespace kinplace::app
