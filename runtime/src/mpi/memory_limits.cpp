#include "runtime/memory_limits.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

using std::filesystem::path;

bool lists_memory(std::string_view controllers) {
  return std::ranges::count(split(controllers, ","), "memory") > 0;
}

/// Finds this process's cgroup in lines of NUMBER:CONTROLLERS:GROUP. Version 2 has no controllers.
std::optional<path> own_cgroup(const path& root, bool is_version_2) {
  std::ifstream file(root / "proc/self/cgroup");
  std::string controllers;
  for (std::string group; std::getline(file, group, ':') && std::getline(file, controllers, ':') &&
                          std::getline(file, group);) {
    if (is_version_2 ? controllers.empty() : lists_memory(controllers)) {
      return group;
    }
  }
  return std::nullopt;
}

void add_cgroup_limit(const path& folder, std::vector<MemoryLimit>& limits) {
  std::optional<std::int64_t> least;
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (std::int64_t bytes = 0; std::ifstream(folder / name) >> bytes && bytes > 0) {
      least = std::min(bytes, least.value_or(bytes));
    }
  }
  if (struct stat status{}; least && ::stat(folder.c_str(), &status) == 0) {
    limits.push_back({static_cast<std::int64_t>(status.st_ino), *least});
  }
}

/// Adds the limits from cgroup `top`, which is mounted at `folder`, down to `group`. In a
/// container, `top` is not the host's root cgroup.
void add_cgroup_chain(path folder, const path& top, const path& group,
                      std::vector<MemoryLimit>& limits) {
  add_cgroup_limit(folder, limits);
  for (const path& step : group.lexically_relative(top)) {
    if (step == "." || step == "..") {
      return;
    }
    add_cgroup_limit(folder /= step, limits);
  }
}

}  // namespace

std::vector<MemoryLimit> cgroup_limits(const path& root) {
  std::vector<MemoryLimit> limits;
  std::ifstream mounts(root / "proc/self/mountinfo");
  // A line is: ID PARENT DEVICE TOP FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS
  for (std::string line; limits.empty() && std::getline(mounts, line);) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 10) {
      continue;
    }
    const std::string_view type = words[words.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !lists_memory(words.back()))) {
      continue;
    }
    if (const std::optional<path> group = own_cgroup(root, type == "cgroup2")) {
      add_cgroup_chain(root / path(words[4]).relative_path(), words[3], *group, limits);
    }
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
