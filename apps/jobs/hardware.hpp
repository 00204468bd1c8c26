// Finds out what the ranks' hosts have for jobs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/hardware/visible_gpus.hpp"
#include "jobs/policy/hosts.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// What one rank may use.
struct RankOffer {
  std::string host{};
  /// The logical CPUs that it is bound to, with those of one core side by side.
  std::vector<int> own_cpus{};
  /// Those that its mpirun may use. By default Open MPI binds a rank to just one core or socket.
  std::vector<int> launcher_cpus{};
  /// The most cores that the ranks of its host may keep busy together.
  int granted_cores = 0;
  /// Its share of the host's memory.
  std::int64_t memory = 0;
  VisibleGpus gpus{};
};

/// Collective. Returns all ranks' offers on rank 0.
[[nodiscard]] std::vector<RankOffer> gather_offers(const Communicator& comm);

/// The cores and GPUs behind the positions in a Grant.
struct HostParts {
  std::vector<int> cpus{};
  /// If false, only some of `cpus` were granted and nothing says which, so jobs get them all.
  bool binds = true;
  std::vector<std::string> gpus{};
};

struct Hardware {
  Cluster cluster{};
  /// The parts of each of the cluster's hosts.
  std::vector<HostParts> parts{};
  /// The name of each node's real host.
  std::vector<std::string> host_names{};

  /// Returns the size of each node's host.
  [[nodiscard]] std::vector<Resources> rooms() const;
};

/// Pools the offers of the ranks on each host. The memory and GPUs that `machine` states take the
/// place of the real ones, and are pooled only within each of its own hosts.
[[nodiscard]] Hardware pool_offers(const std::vector<RankOffer>& offers, const Machine& machine,
                                   int slots);

}  // namespace kinplace::app
