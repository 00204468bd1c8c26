#include <algorithm>

#include <fmt/format.h>

#include "export/batch_parts.hpp"

namespace kinplace::app {
namespace {

/// Returns a chunk for each run of ranks on one host, so that $PBS_NODEFILE is in rank order.
std::string pbs_chunks(const ExportRequest& request) {
  const std::vector<HostDemand> demands = demands_by_node(request);
  std::string text;
  for (std::size_t node = 0; node < demands.size();) {
    const std::string& host = request.hosts[node];
    HostDemand chunk;
    for (; node < demands.size() && request.hosts[node] == host; ++node) {
      chunk.add(demands[node]);
    }
    text += fmt::format("{}1:host={}:ncpus={}:mpiprocs={}", text.empty() ? "" : "+", host,
                        chunk.ranks * std::max(request.options.cores, 1), chunk.ranks);
    text += chunk.gpus > 0 ? fmt::format(":ngpus={}", chunk.gpus) : "";
    text += chunk.memory > 0 ? fmt::format(":mem={}mb", chunk.memory) : "";
  }
  return text;
}

}  // namespace

std::string pbs_script(const ExportRequest& request, std::int64_t wall_seconds) {
  const ExportOptions& options = request.options;
  // PBS chooses the cores, so the rankfile names none. Open MPI 5 then refuses two ranks on a
  // host unless it is told not to bind them.
  return fmt::format(R"({}#PBS -l walltime={}
#PBS -l select={}
{}{}case $(mpirun --version) in
  *'Open MPI) '[1-4].*) placement=(--rankfile "$ranks") ;;
  *) placement=(--map-by "rankfile:file=$ranks" --bind-to none) ;;
esac
mpirun -n {} "${{placement[@]}}" \
  {}
)",
                     script_head(options, "#PBS -q "), clock_time(wall_seconds),
                     pbs_chunks(request), script_setup(options),
                     ranks_file(rankfile_lines(request.hosts, 0)), request.hosts.size(),
                     command_line(options.command));
}

}  // namespace kinplace::app
