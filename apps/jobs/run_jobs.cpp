#include "jobs/run_jobs.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/mpi/hosts.hpp"
#include "jobs/coordinator.hpp"
#include "jobs/groups.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// Throws ConflictError if the ranks' real hosts break a pin or an `apart` that the plan meets.
void require_real_hosts(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                        const std::vector<std::string>& hosts, const JobOptions& options) {
  const std::vector<EntityConstraints> list = list_constraints(hierarchy);
  const auto names_a_place = [](const EntityConstraints& entry) {
    return !entry.constraints.pin.empty() || !entry.constraints.apart.empty();
  };
  if (!options.misplaced_ranks.empty() && std::ranges::any_of(list, names_a_place)) {
    throw ConflictError(fmt::format("pins and apart cannot hold, since {}; start the ranks with a "
                                    "file from 'kinplace export', or give "
                                    "--any-hosts to run all the same",
                                    options.misplaced_ranks),
                        false);
  }
  for (const auto& [label, jobs] : groups_of(list, &Constraints::apart)) {
    std::map<std::string_view, EntityIndex> job_on;
    for (const EntityIndex job : jobs) {
      const NodeId node = plan.node_of[job];
      const auto [first, is_new] = job_on.emplace(hosts[node], job);
      // A node that names no host was planned as a host of its own.
      if (!is_new && machine.node(node).host.empty()) {
        throw ConflictError(
            fmt::format("{} and {} are to be apart, but both their nodes are on the host {}; give "
                        "a machine that names its "
                        "nodes' hosts, as from 'kinplace-run probe', or give --any-hosts to run "
                        "all the same",
                        in_quotes(hierarchy.name(first->second)), in_quotes(hierarchy.name(job)),
                        in_quotes(hosts[node])),
            false);
      }
    }
  }
}

/// Collective. Returns rank 0's `path` on every rank.
std::string path_of_root(const Communicator& comm, std::string path) {
  path.resize(comm.broadcast(path.size()));
  comm.broadcast_bytes(std::as_writable_bytes(std::span(path)));
  return path;
}

/// Collective. Creates the log folder on every rank, since it may be local to each host.
void make_log_folder(const Communicator& comm, const std::string& folder) {
  comm.together([&] {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error || ::access(folder.c_str(), W_OK | X_OK) != 0) {
      throw InputError(fmt::format("cannot write logs in {}: {}; name another folder",
                                   in_quotes(folder),
                                   error ? error.message() : last_system_error()));
    }
  });
}

/// Collective. Runs all jobs. Rank 0 has the `coordinator`, and the other ranks serve it.
JobsReport run_on_ranks(const Communicator& comm, std::optional<Coordinator>& coordinator,
                        const std::string& journal) {
  std::optional<Keeper> keeper;
  comm.together([&] { keeper.emplace(journal); });
  JobsReport report;
  DeferredError error;
  if (coordinator) {
    WorkerRanks workers(comm, *keeper);
    error.attempt([&] { report = coordinator->run(workers); });
    workers.dismiss();
  } else {
    serve(comm, *keeper);
  }
  keeper.reset();
  error.raise_everywhere(comm.get());
  return report;
}

}  // namespace

std::filesystem::path job_log(const JobOptions& options, const Hierarchy& hierarchy,
                              EntityIndex job) {
  constexpr std::size_t longest_name = 200;
  std::string name = percent_encoded(hierarchy.name(job), "/");
  if (name.size() > longest_name) {
    // Append the job's number after %%, which no encoded id contains, to keep the name unique.
    name = fmt::format("{}%%{}", name.substr(0, longest_name), job + 1);
  }
  return options.logs / (name + ".log");
}

JobsReport run_jobs(MPI_Comm comm, const Workflow* workflow, const Machine* machine,
                    const Plan* plan, const JobOptions& options) {
  const Stopwatch clock;
  const auto own = Communicator::duplicate(comm);
  std::vector<std::string> hosts = gather_host_names(own);
  std::optional<Coordinator> coordinator;
  JobsReport report;
  own.together([&] {
    if (own.is_root()) {
      if (!options.any_hosts && !options.dry_run) {
        require_real_hosts(workflow->hierarchy, *machine, *plan, hosts, options);
      }
      coordinator.emplace(*workflow, *machine, *plan, std::move(hosts), options, clock);
      report = options.dry_run ? coordinator->dry_run() : JobsReport{};
    }
  });
  if (!own.broadcast(options.dry_run)) {
    make_log_folder(own, path_of_root(own, options.logs));
    report = run_on_ranks(own, coordinator, path_of_root(own, options.journal.value_or("")));
  }
  report.counts = own.broadcast(report.counts);
  return report;
}

}  // namespace kinplace::app
