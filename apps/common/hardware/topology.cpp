#include "common/hardware/topology.hpp"

#include <memory>
#include <stdexcept>

#include <hwloc.h>

namespace kinplace::app {
namespace {

hwloc_topology_t topology() {
  static const auto loaded = [] {
    hwloc_topology_t made = nullptr;
    // Include the CPUs outside this rank's cgroup, since they share its caches too.
    if (hwloc_topology_init(&made) != 0 ||
        hwloc_topology_set_flags(made, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
        hwloc_topology_load(made) != 0) {
      throw std::runtime_error("hwloc cannot find this host's processors");
    }
    return std::shared_ptr<hwloc_topology>(made, hwloc_topology_destroy);
  }();
  return loaded.get();
}

}  // namespace

std::vector<int> allowed_cpus(int process) {
  const std::shared_ptr<hwloc_bitmap_s> allowed(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if ((process == 0 || hwloc_get_proc_cpubind(topology(), process, allowed.get(), 0) != 0) &&
      hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_THREAD) != 0) {
    hwloc_bitmap_copy(allowed.get(), hwloc_topology_get_allowed_cpuset(topology()));
  }
  std::vector<int> cpus;
  for (int cpu = -1; (cpu = hwloc_bitmap_next(allowed.get(), cpu)) >= 0;) {
    cpus.push_back(cpu);
  }
  return cpus;
}

int core_of(int cpu) {
  const hwloc_obj* unit = hwloc_get_pu_obj_by_os_index(topology(), cpu);
  return unit != nullptr && unit->parent->type == HWLOC_OBJ_CORE
             ? hwloc_bitmap_first(unit->parent->cpuset)
             : cpu;
}

LastCaches last_caches(int cpu) {
  LastCaches caches{.own = std::int64_t{32} << 20, .host = std::int64_t{32} << 20};
  for (const hwloc_obj* above = hwloc_get_pu_obj_by_os_index(topology(), cpu); above != nullptr;
       above = above->parent) {
    if (hwloc_obj_type_is_dcache(above->type) != 0 && above->attr->cache.size > 0) {
      caches.own = static_cast<std::int64_t>(above->attr->cache.size);
      caches.host = caches.own * hwloc_get_nbobjs_by_depth(topology(), above->depth);
    }
  }
  return caches;
}

}  // namespace kinplace::app
