#include <algorithm>
#include <optional>
#include <vector>

#include <sched.h>

#include <kinplace/runtime/ranks.hpp>

#include "runtime/communicator.hpp"
#include "runtime/granted_cores.hpp"

namespace kinplace {
namespace {

/// Collective. Returns this rank's share of the cores, within what was granted to its host. A core
/// that n ranks may use counts as 1/n.
int fair_threads(const detail::Communicator& host) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    CPU_ZERO(&allowed);
  }
  std::vector<int> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    users[core] = CPU_ISSET(core, &allowed) ? 1 : 0;
  }
  detail::check(
      MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, host.get()));
  double cores = 1e-6;  // lifts a sum such as 1/3 + 1/3 + 1/3 over its rounding errors
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    cores += CPU_ISSET(core, &allowed) ? 1.0 / users[core] : 0.0;
  }
  return std::max(
      1, std::min(static_cast<int>(cores), detail::granted_cores(host.size()) / host.size()));
}

}  // namespace

Device rank_device(MPI_Comm comm, DeviceKind kind, int threads) {
  const auto host = detail::Communicator::on_host(comm);
  const int fair = fair_threads(host);
  std::optional<Device> device;
  collectively(comm, [&] {
    device = kind == DeviceKind::cuda ? Device::cuda(host.rank())
                                      : Device::cpu(threads == 0 ? fair : threads);
  });
  return *device;
}

}  // namespace kinplace
