#include "runtime/granted_cores.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <utility>

#include "mpi/cgroups.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {

int granted_cores(int ranks, const std::filesystem::path& root) {
  double cores = std::numeric_limits<int>::max();
  const auto limit_to = [&cores](double most) { cores = most > 0 ? std::min(cores, most) : cores; };
  for (const std::filesystem::path& folder : cgroup_folders("cpu", root)) {
    if (double quota = 0, period = 0; std::ifstream(folder / "cpu.max") >> quota >> period ||
                                      (std::ifstream(folder / "cpu.cfs_quota_us") >> quota &&
                                       std::ifstream(folder / "cpu.cfs_period_us") >> period)) {
      limit_to(std::ceil(quota / period));
    }
  }
  // PBS counts for each rank. Grid Engine and LSF count for the whole job, which bounds each host.
  for (const auto& [name, times] : {std::pair{"SLURM_CPUS_ON_NODE", 1},
                                    {"NCPUS", ranks},
                                    {"NSLOTS", 1},
                                    {"LSB_DJOB_NUMPROC", 1}}) {
    if (const char* text = std::getenv(name)) {
      limit_to(static_cast<double>(parse_whole_number(text).value_or(0)) * times);
    }
  }
  return static_cast<int>(cores);
}

}  // namespace kinplace::detail
