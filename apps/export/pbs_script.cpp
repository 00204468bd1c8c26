#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "export/batch_parts.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// Returns the name without its domain, as PBS has it in the resource `host`.
std::string_view short_host_name(std::string_view host) {
  const bool is_address = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_address ? host : host.substr(0, host.find('.'));
}

void require_distinct_short_names(const std::vector<std::string>& hosts) {
  std::map<std::string_view, std::string_view> full_names;
  for (const std::string& host : hosts) {
    if (const auto first = full_names.emplace(short_host_name(host), host).first->second;
        first != host) {
      throw InputError(fmt::format("PBS knows both {} and {} as {}; name each host in one way",
                                   in_quotes(first), in_quotes(host),
                                   in_quotes(short_host_name(host))));
    }
  }
}

/// Returns the lines that give the script its arguments, of which qsub passes none.
std::string pbs_arguments(const ExportOptions& options) {
  std::string text = R"(# For arguments, submit with: qsub -v KINPLACE_ARGUMENTS='--json'
# xargs splits them at spaces outside quotes, and expands nothing.
if (($# == 0)); then
  xargs -r printf '%s\n' <<<"$KINPLACE_ARGUMENTS" >"$ranks/arguments" || exit
  mapfile -t arguments <"$ranks/arguments"
  set -- "${arguments[@]}"
fi
)";
  if (options.is_reduction) {
    text += R"([[ " $*" == *' -o'* || " $*" == *' --output'* ]] ||
  set -- "$@" -o "result.${PBS_JOBID:-$$}.csv"
)";
  }
  return text;
}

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
    text +=
        fmt::format("{}1:host={}:ncpus={}:mpiprocs={}", text.empty() ? "" : "+",
                    short_host_name(host), chunk.ranks * std::max(request.cores, 1), chunk.ranks);
    text += chunk.gpus > 0 ? fmt::format(":ngpus={}", chunk.gpus) : "";
    text += chunk.memory > 0 ? fmt::format(":mem={}mb", chunk.memory) : "";
  }
  return text;
}

}  // namespace

std::string pbs_script(const ExportRequest& request, std::int64_t wall_seconds) {
  const ExportOptions& options = request.options;
  require_distinct_short_names(request.hosts);
  // PBS chooses the cores, so the rankfile names none. Open MPI 5 then refuses two ranks on a
  // host unless it is told not to bind them. It rejects --bind-to none whenever the rankfile's
  // path holds the letters "pe", which it takes for its option PE, so we set the default instead.
  return fmt::format(R"({}#PBS -l walltime={}
#PBS -l select={}
{}{}{}
# PBS sets these only on the first host.
export NCPUS={} OMP_NUM_THREADS={}
case $(mpirun --version) in
  *'Open MPI) '[1-4].*) placement=(--rankfile "$ranks/0") ;;
  *) placement=(--map-by "rankfile:file=$ranks/0" --prtemca hwloc_default_binding_policy none) ;;
esac
mpirun -n {} "${{placement[@]}}" -x NCPUS -x OMP_NUM_THREADS \
  {}
)",
                     script_head(options, "#PBS -q "), clock_time(wall_seconds),
                     pbs_chunks(request), script_setup(options),
                     ranks_files({rankfile_lines(request.hosts, 0, true)}), pbs_arguments(options),
                     std::max(request.cores, 1), std::max(request.cores, 1), request.hosts.size(),
                     command_line(options.command));
}

}  // namespace kinplace::app
