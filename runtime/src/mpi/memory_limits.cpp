#include "runtime/memory_limits.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mpi/cgroups.hpp"

namespace kinplace::detail {
namespace {

using std::filesystem::path;

void add_cgroup_limit(const path& folder, std::vector<MemoryLimit>& limits) {
  std::optional<std::int64_t> least;
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (std::int64_t bytes = 0; std::ifstream(folder / name) >> bytes && bytes > 0) {
      least = std::min(bytes, least.value_or(bytes));
    }
  }
  // A cgroup may be mounted in several places.
  if (struct stat status{}; least && ::stat(folder.c_str(), &status) == 0 &&
                            std::ranges::count(limits, static_cast<std::int64_t>(status.st_ino),
                                               &MemoryLimit::key) == 0) {
    limits.push_back({static_cast<std::int64_t>(status.st_ino), *least});
  }
}

}  // namespace

std::vector<MemoryLimit> cgroup_limits(const path& root) {
  std::vector<MemoryLimit> limits;
  for (const path& folder : cgroup_folders("memory", root)) {
    add_cgroup_limit(folder, limits);
  }
  return limits;
}

std::vector<MemoryLimit> memory_limits() {
  std::vector<MemoryLimit> limits = cgroup_limits();
  limits.push_back({0, std::int64_t{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE)});
  if (rlimit own{}; ::getrlimit(RLIMIT_AS, &own) == 0 && own.rlim_cur < rlim_t{1} << 62) {
    limits.push_back({-std::int64_t{::getpid()}, static_cast<std::int64_t>(own.rlim_cur)});
  }
  return limits;
}

std::int64_t memory_share(const Communicator& host, const std::vector<MemoryLimit>& limits) {
  std::vector<std::int64_t> keys(limits.size());
  std::ranges::transform(limits, keys.begin(), &MemoryLimit::key);
  DeferredError error;
  keys = host.gather(keys, error);
  error.raise_everywhere(host.get());
  keys.resize(host.broadcast(keys.size()));
  host.broadcast_bytes(std::as_writable_bytes(std::span(keys)));

  std::int64_t share = std::numeric_limits<std::int64_t>::max();
  for (const auto& [key, bytes] : limits) {
    share = std::min(share, bytes / std::ranges::count(keys, key));
  }
  return share;
}

}  // namespace kinplace::detail
