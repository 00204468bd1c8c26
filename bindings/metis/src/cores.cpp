#include "cores.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include <sched.h>
#include <unistd.h>

namespace kinplace::metis {
namespace {

cpu_set_t affinity_of(pid_t thread) {
  cpu_set_t cores{};
  sched_getaffinity(thread, sizeof cores, &cores);
  return cores;
}

/// Returns the first number in the variable's list, or `otherwise` if it has none above 0.
int count_in(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  std::string_view text = value == nullptr ? "" : value;
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  int count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count > 0 ? count : otherwise;
}

}  // namespace

int allowed_threads() {
  // oneTBB's threads keep the cores that the process had at first, so a caller with others works
  // alone.
  static const cpu_set_t first = affinity_of(getpid());
  const cpu_set_t now = affinity_of(0);
  const int cores = CPU_EQUAL(&first, &now) ? std::max(CPU_COUNT(&now), 1) : 1;
  return std::min({cores, count_in("OMP_NUM_THREADS", cores), count_in("OMP_THREAD_LIMIT", cores)});
}

}  // namespace kinplace::metis
