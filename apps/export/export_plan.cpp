#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/submit/dag_submits.hpp"
#include "export/quoting.hpp"
#include "export/request.hpp"
#include "partition/inputs.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace::app {
namespace {

bool is_script(ExportFormat format) {
  return format == ExportFormat::slurm || format == ExportFormat::pbs;
}

/// Throws InputError for options that the format cannot use, rather than silently ignoring them.
void refuse_unused_options(const ExportOptions& options) {
  const auto refuse = [&](bool is_given, std::string_view what) {
    if (is_given) {
      throw InputError(fmt::format(
          "a {} has no place for {}; leave that out, or export a Slurm or PBS script",
          options.format == ExportFormat::dagman ? "DAGMan workflow" : "rankfile", what));
    }
  };
  refuse(!options.command.empty(), "a command");
  refuse(!options.modules.empty(), "modules");
  refuse(!options.queue.empty(), "a queue");
  refuse(options.wall_seconds || options.seconds_per_weight != 1, "a wall time");
  refuse(options.cores != 0 && options.format == ExportFormat::dagman, "the cores of a rank");
}

std::vector<std::string> host_names(const Machine& machine, ExportFormat format) {
  std::vector<std::string> hosts;
  hosts.reserve(machine.node_count());
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    // Slurm refuses a NodeHostName in the place of its NodeName.
    const bool is_by_name = format == ExportFormat::slurm && has_slurm_names(machine);
    const std::string& host =
        hosts.emplace_back(is_by_name ? machine.node(node).name : machine.host(node));
    if (!is_plain_word(host, "_.-") || host.starts_with('.') || parse_whole_number(host)) {
      throw InputError(
          fmt::format("the host of node {} is {}, which is no host name; give the machine a host "
                      "column with names made of letters, digits, '.', '-' and '_'",
                      in_quotes(machine.node(node).name), in_quotes(host)));
    }
  }
  return hosts;
}

/// Returns what the submit descriptions that exist by now ask for. A SUBDAG asks for the most that
/// any of its jobs does.
// NOLINTNEXTLINE(misc-no-recursion): only `depth` further levels are read.
std::vector<JobRequest> dag_requests(const Dag& dag, const ReadOptions& reading, int depth = 3) {
  const ReadOptions quiet{.encoding = reading.encoding};
  const DagSubmits submits(dag, quiet);
  std::vector<JobRequest> requests(dag.jobs.size());
  for (EntityIndex job = 0; job < std::ssize(requests); ++job) {
    const DagSubmit& submit = submits[job];
    requests[job] = submit.macros().request();
    std::error_code missing;
    if (dag.jobs[job].kind == DagVerb::subdag && depth > 0 &&
        std::filesystem::exists(submit.file, missing)) {
      const Dag inner = read_dag(InputFile(submit.file, quiet), quiet, submit.folder);
      for (const JobRequest& own : dag_requests(inner, quiet, depth - 1)) {
        requests[job].resources = requests[job].resources.at_least(own.resources);
      }
    }
  }
  return requests;
}

/// Returns --cores, or else the fewest cores for each rank with which each job fits on its planned
/// host. Throws ConflictError if a job fits on no host.
int cores_for_jobs(const ExportRequest& request) {
  std::map<std::string_view, int> ranks;
  for (const std::string& host : request.hosts) {
    ++ranks[host];
  }
  const int given = request.options.cores;
  std::vector<Resources> rooms = stated_rooms(request.machine);
  for (std::size_t node = 0; given > 0 && node < rooms.size(); ++node) {
    rooms[node].cpus = std::min(given, max_requested_count / ranks[request.hosts[node]] + 1) *
                       ranks[request.hosts[node]];
  }
  int least = 1;
  for (EntityIndex job = 0; job < std::ssize(request.demands); ++job) {
    require_room(request.hierarchy.name(job), request.demands[job], rooms);
    const int on_host = ranks[request.hosts[request.plan.node_of[job]]];
    least = std::max(least, (request.demands[job].cpus - 1) / on_host + 1);
  }
  // A machine from scontrol gets whole hosts.
  return given > 0 || least == 1 || has_slurm_names(request.machine) ? given : least;
}

Export compose(const ExportRequest& request, std::int64_t wall_seconds) {
  switch (request.options.format) {
    case ExportFormat::rankfile:
      return {rankfile_lines(request.hosts, request.options.cores, request.options.is_unbound)};
    case ExportFormat::slurm:
      return {slurm_script(request, wall_seconds)};
    case ExportFormat::pbs:
      return {pbs_script(request, wall_seconds)};
    case ExportFormat::dagman:
      break;
  }
  if (request.jobs.empty()) {
    throw InputError(
        "there are no jobs for DAGMan to run; the input must be a DAGMan file or have a command "
        "column, and if it is a stream, save it as a file");
  }
  return request.jobs.dag ? tied_dag(request) : Export{dag_of_commands(request)};
}

void write_whole(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace

std::int64_t export_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                         const Machine& machine, const Plan& plan, const InputJobs& jobs,
                         const ExportOptions& options) {
  if (options.is_unbound && (options.format != ExportFormat::rankfile || options.cores > 0)) {
    throw InputError("--unbound is for a rankfile with no --cores; leave it out");
  }
  if (!is_script(options.format)) {
    refuse_unused_options(options);
  }
  ExportRequest request{
      path, hierarchy, machine, plan, options, host_names(machine, options.format), jobs};
  if (is_script(options.format) && !jobs.empty()) {
    request.demands =
        demands_of(hierarchy, jobs.dag ? dag_requests(*jobs.dag, options.reading) : jobs.requests);
    request.cores = cores_for_jobs(request);
  }
  std::int64_t wall_seconds = options.wall_seconds.value_or(0);
  if (wall_seconds == 0 && is_script(options.format)) {
    wall_seconds = estimate_wall_seconds(request);
  }
  const Export result = compose(request, wall_seconds);
  for (const auto& [part, text] : result.parts) {
    std::error_code reported_by_the_write;
    std::filesystem::create_directory(part.parent_path(), reported_by_the_write);
    write_whole(part, text);
  }
  write_whole(path, result.text);
  return wall_seconds;
}

}  // namespace kinplace::app
