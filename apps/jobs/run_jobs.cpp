#include "jobs/run_jobs.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/coordinator.hpp"
#include "jobs/groups.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// Throws ConflictError if the ranks' real hosts break a pin or an `apart` that the plan meets.
void require_real_hosts(const JobRun& run) {
  const Hierarchy& hierarchy = run.workflow.hierarchy;
  const std::vector<std::string>& hosts = run.hardware.host_names;
  const std::vector<EntityConstraints> list = list_constraints(hierarchy);
  const auto names_a_place = [](const EntityConstraints& entry) {
    return !entry.constraints.pin.empty() || !entry.constraints.apart.empty();
  };
  if (!run.misplaced_ranks.empty() && std::ranges::any_of(list, names_a_place)) {
    throw ConflictError(fmt::format("pins and apart cannot hold, since {}; start the ranks with a "
                                    "file from 'kinplace export', or give "
                                    "--any-hosts to run all the same",
                                    run.misplaced_ranks),
                        false);
  }
  for (const auto& [label, jobs] : groups_of(list, &Constraints::apart)) {
    std::map<std::string_view, EntityIndex> job_on;
    for (const EntityIndex job : jobs) {
      const NodeId node = run.plan.node_of[job];
      const auto [first, is_new] = job_on.emplace(hosts[node], job);
      // A node that names no host was planned as a host of its own.
      if (!is_new && run.machine.node(node).host.empty()) {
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

/// Simulates the run, with weights for run times.
JobsReport dry_run(const JobRun& run, Ledger& ledger) {
  Scheduler& scheduler = ledger.scheduler();
  JobsReport report{ledger.counts()};
  std::multimap<double, TaskId> by_end;
  for (double now = 0; !scheduler.group(0).is_over();) {
    for (const auto& [job, node, grant] : scheduler.dispatch()) {
      report.commands.push_back({.job = job, .node = node});
      by_end.emplace(now + scheduler.task(job).weight / run.hardware.cluster.nodes[node].speed,
                     job);
    }
    now = by_end.begin()->first;
    while (const auto ended = by_end.extract(now)) {
      scheduler.finish(ended.mapped(), TaskState::succeeded);
    }
  }
  return report;
}

/// Collective. Runs all jobs. Rank 0 has the `run` and its `ledger`, and the other ranks serve it.
JobsReport run_on_ranks(const Communicator& comm, const JobRun* run,
                        std::optional<Ledger>& ledger) {
  const JobOptions options = run != nullptr ? run->options : JobOptions{};
  make_log_folder(comm, path_of_root(comm, options.logs));
  const std::string journal = path_of_root(comm, options.journal.value_or(""));
  const int slots = comm.broadcast(run != nullptr ? run->hardware.cluster.slots : 0);
  std::optional<Keepers> keepers;
  comm.together([&] { keepers.emplace(journal, slots); });
  JobsReport report;
  DeferredError error;
  WorkerRanks workers(comm, *keepers);
  if (run != nullptr) {
    error.attempt([&] { report = Coordinator(*run, *ledger, workers).run(); });
    workers.dismiss();
  } else {
    workers.serve(slots);
  }
  keepers.reset();
  error.raise_everywhere(comm.get());
  return report;
}

}  // namespace

std::filesystem::path job_log(const JobOptions& options, std::string_view id, std::int32_t number) {
  constexpr std::size_t longest_name = 200;
  std::string name = percent_encoded(id, "/");
  if (name.size() > longest_name) {
    // Append the job's number after %%, which no encoded id contains, to keep the name unique.
    name = fmt::format("{}%%{}", name.substr(0, longest_name), number + 1);
  }
  return options.logs / (name + ".log");
}

JobsReport run_jobs(const Communicator& comm, const JobRun* run) {
  std::optional<Ledger> ledger;
  JobsReport report;
  comm.together([&] {
    if (run != nullptr) {
      if (!run->options.any_hosts && !run->options.dry_run) {
        require_real_hosts(*run);
      }
      ledger.emplace(*run);
      report = run->options.dry_run ? dry_run(*run, *ledger) : JobsReport{};
    }
  });
  if (!comm.broadcast(run != nullptr && run->options.dry_run)) {
    report = run_on_ranks(comm, run, ledger);
  }
  report.counts = comm.broadcast(report.counts);
  return report;
}

}  // namespace kinplace::app
