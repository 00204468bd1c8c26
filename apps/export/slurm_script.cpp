#include <algorithm>
#include <map>
#include <ranges>
#include <span>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "export/batch_parts.hpp"
#include "partition/inputs.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

using DemandsByHost = std::map<std::string_view, HostDemand>;

DemandsByHost demands_by_host(const ExportRequest& request) {
  DemandsByHost by_host;
  const std::vector<HostDemand> demands = demands_by_node(request);
  for (std::size_t node = 0; node < demands.size(); ++node) {
    by_host[request.hosts[node]].add(demands[node]);
  }
  return by_host;
}

/// Consecutive ranks whose hosts all have GPUs, or all have none. srun grants GPUs only on request,
/// and a request needs a GPU on each of its hosts.
struct HostRun {
  std::span<const std::string> hosts;
  std::int64_t gpus = 0;
};

std::vector<HostRun> find_stretches(std::span<const std::string> hosts,
                                    const DemandsByHost& by_host) {
  std::vector<HostRun> host_runs;
  std::map<std::string_view, std::size_t> stretch_of;
  for (const std::string& host : hosts) {
    const std::int64_t gpus = by_host.at(host).gpus;
    if (host_runs.empty() || (host_runs.back().gpus > 0) != (gpus > 0)) {
      host_runs.push_back({.hosts = std::span(&host, 0)});
    }
    HostRun& last = host_runs.back();
    last.hosts = {last.hosts.data(), last.hosts.size() + 1};
    const auto [entry, is_new] = stretch_of.try_emplace(host, host_runs.size());
    if (entry->second != host_runs.size()) {
      throw InputError(
          fmt::format("srun cannot give GPUs to some hosts while the ranks of {} take turns with "
                      "another host's; list each host's nodes together in the machine",
                      in_quotes(host)));
    }
    last.gpus += is_new ? gpus : 0;
  }
  return host_runs;
}

/// Returns the per-host #SBATCH lines. Slurm makes the same request of every host, so hosts with
/// unequal needs are reserved whole.
std::string shares_of_hosts(const ExportRequest& request, const DemandsByHost& by_host,
                            std::span<const HostRun> host_runs) {
  const HostDemand& first = by_host.begin()->second;
  std::int64_t memory = 0;
  bool have_equal_gpus = true;
  for (const auto& [host, demand] : by_host) {
    memory = std::max(memory, demand.memory);
    have_equal_gpus = have_equal_gpus && demand.gpus == first.gpus;
  }
  std::string text;
  if (host_runs.size() == 1 && first.gpus > 0) {
    text = have_equal_gpus ? fmt::format("#SBATCH --gres=gpu:{}\n", first.gpus)
                           : fmt::format("#SBATCH --gpus={}\n", host_runs.front().gpus);
  }
  const bool are_alike =
      have_equal_gpus && std::ranges::all_of(by_host, [&](const auto& entry) {
        return entry.second.ranks == first.ranks && entry.second.memory_limit >= memory;
      });
  // A machine read from scontrol has the speeds of whole hosts, so it needs all their cores.
  if (!are_alike || (has_slurm_names(request.machine) && request.cores == 0)) {
    return text + "# Whole hosts, with all their cores and memory:\n" +
           "#SBATCH --exclusive\n#SBATCH --mem=0\n";
  }
  text += fmt::format("#SBATCH --ntasks-per-node={}\n", first.ranks);
  return text + (memory > 0 ? fmt::format("#SBATCH --mem={}M\n", memory) : "");
}

/// The hosts are in files, since an argument holds too few and tasks would inherit SLURM_HOSTFILE.
std::string srun_lines(const ExportRequest& request, std::span<const HostRun> host_runs) {
  // Some versions of srun do not inherit this from sbatch.
  const std::string cores =
      request.cores > 0 ? fmt::format(" --cpus-per-task={}", request.cores) : "";
  const bool has_parts = host_runs.size() > 1;
  std::vector<std::string> hosts;
  std::vector<std::string> parts;
  for (const HostRun& run : host_runs) {
    parts.push_back(
        fmt::format("--ntasks={} --distribution=arbitrary{} --nodelist=\"$ranks/{}\"{} \\\n  {}",
                    run.hosts.size(), cores, hosts.size(),
                    has_parts && run.gpus > 0 ? fmt::format(" --gpus={}", run.gpus) : "",
                    command_line(request.options.command)));
    hosts.push_back(fmt::format("{}\n", fmt::join(run.hosts, "\n")));
  }
  return fmt::format("{}{}srun {}\n", ranks_files(hosts),
                     has_parts ? "# Hosts with and without GPUs are parts of one step.\n" : "",
                     fmt::join(parts, " \\\n  : "));
}

}  // namespace

std::string slurm_script(const ExportRequest& request, std::int64_t wall_seconds) {
  const ExportOptions& options = request.options;
  const DemandsByHost by_host = demands_by_host(request);
  const std::vector<HostRun> host_runs = find_stretches(request.hosts, by_host);
  return fmt::format(
      R"({}#SBATCH --time={}
#SBATCH --nodelist={}
#SBATCH --nodes={}
#SBATCH --ntasks={}
{}{}{}# Open MPI needs PMIx to find its ranks, which few sites make the default.
if [[ -z $SLURM_MPI_TYPE ]] && srun --mpi=list 2>&1 | grep -q pmix; then
  export SLURM_MPI_TYPE=pmix
fi

{})",
      script_head(options, "#SBATCH --partition="), clock_time(wall_seconds),
      fmt::join(std::views::keys(by_host), ","), by_host.size(), request.hosts.size(),
      request.cores > 0 ? fmt::format("#SBATCH --cpus-per-task={}\n", request.cores) : "",
      shares_of_hosts(request, by_host, host_runs), script_setup(options),
      srun_lines(request, host_runs));
}

}  // namespace kinplace::app
