#include "probe/topology.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <string>

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

namespace kinplace::detail {
namespace {

std::ifstream cpu_file(int cpu, std::string_view name) {
  return std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/{}", cpu, name));
}

/// The file holds a mask, as hexadecimal words between commas.
int count_in_mask(std::ifstream file) {
  int count = 0;
  for (unsigned word = 0; file >> std::hex >> word; file.ignore()) {
    count += std::popcount(word);
  }
  return count;
}

}  // namespace

std::vector<int> allowed_cpus() {
  // One cpu_set_t is refused on a host that may have more than 1,024 processors.
  std::vector<cpu_set_t> mask(16);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(0, bytes, mask.data()) != 0) {
    return {std::max(::sched_getcpu(), 0)};
  }
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < 8 * bytes; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

int core_of(int cpu) {
  int first = 0;
  return cpu_file(cpu, "topology/thread_siblings_list") >> first ? first : cpu;
}

LastCaches last_caches(int cpu) {
  const std::int64_t cpus = std::max<std::int64_t>(::sysconf(_SC_NPROCESSORS_ONLN), 1);
  LastCaches caches{.own = std::int64_t{32} << 20, .host = std::int64_t{32} << 20};
  std::int64_t kibibytes = 0;
  for (int index = 0; cpu_file(cpu, fmt::format("cache/index{}/size", index)) >> kibibytes;
       ++index) {
    const int sharers =
        count_in_mask(cpu_file(cpu, fmt::format("cache/index{}/shared_cpu_map", index)));
    caches = {.own = kibibytes << 10, .host = (kibibytes << 10) * cpus / std::max(sharers, 1)};
  }
  return caches;
}

}  // namespace kinplace::detail
