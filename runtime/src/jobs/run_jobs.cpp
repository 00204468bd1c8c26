#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <fmt/format.h>

#include <kinplace/commands/jobs.hpp>
#include <kinplace/partition/errors.hpp>

#include "jobs/foreman.hpp"
#include "model/constraint_check.hpp"
#include "model/constraint_data.hpp"
#include "model/messages.hpp"
#include "model/plan_check.hpp"
#include "mpi/hosts.hpp"

namespace kinplace {
namespace detail {
namespace {

void require_runnable(const Workflow* workflow, const Machine* machine, const Plan* plan,
                      const JobOptions& options, int ranks) {
  if (workflow == nullptr || machine == nullptr || plan == nullptr) {
    throw InputError("rank 0 must pass a workflow, a machine and a plan");
  }
  if (!workflow->source || workflow->source->job_count() != workflow->hierarchy.entity_count()) {
    throw InputError("the workflow's hierarchy has other entities than those it was read with");
  }
  if (machine->node_count() != ranks) {
    throw InputError(
        fmt::format("the machine has {} nodes, but there are {} ranks; make them equal",
                    machine->node_count(), ranks));
  }
  if (options.retries < 0 || options.timeout < 0 || std::isnan(options.timeout)) {
    throw InputError("the retries and the timeout must be 0 or more");
  }
  require_valid_plan(workflow->hierarchy, *machine, *plan);
  const std::string broken = find_broken_constraint(workflow->hierarchy, *machine, *plan);
  if (!broken.empty()) {
    throw ConflictError("the plan breaks a hard constraint: " + broken, false);
  }
}

/// The plan meets its constraints on the machine's hosts. Only a run shows whether the ranks are
/// there.
void require_real_hosts(const Hierarchy& hierarchy, const Machine& machine, const Plan& plan,
                        const std::vector<std::string>& hosts, const JobOptions& options) {
  const ConstraintData& constraints = hierarchy.constraint_data();
  if (!options.misplaced_ranks.empty() &&
      !(constraints.pins.empty() && constraints.apart.empty())) {
    throw ConflictError(fmt::format("pins and apart cannot hold, since {}; start the ranks with a "
                                    "file from 'kinplace export', or give "
                                    "--any-hosts to run all the same",
                                    options.misplaced_ranks),
                        false);
  }
  for (std::int32_t label = 0; label < constraints.apart.label_count(); ++label) {
    std::map<std::string_view, EntityIndex> job_on;
    for (const Marks::Mark& mark : constraints.apart.with_label(label)) {
      const NodeId node = plan.node_of[mark.entity];
      const auto [first, is_new] = job_on.emplace(hosts[node], mark.entity);
      // A node that names no host was planned as a host of its own.
      if (!is_new && machine.node(node).host.empty()) {
        throw ConflictError(
            fmt::format("{} and {} are to be apart, but both their nodes are on the host {}; give "
                        "a machine that names its "
                        "nodes' hosts, as from 'kinplace-run probe', or give --any-hosts to run "
                        "all the same",
                        in_quotes(hierarchy.name(first->second)),
                        in_quotes(hierarchy.name(mark.entity)), in_quotes(hosts[node])),
            false);
      }
    }
  }
}

/// Collective.
std::string path_of_root(const Communicator& comm, std::string path) {
  path.resize(comm.broadcast(path.size()));
  comm.broadcast_bytes(std::as_writable_bytes(std::span(path)));
  return path;
}

/// Collective. The folder may be local to each host.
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

/// Collective. `foreman` is rank 0's.
JobsReport work_through(const Communicator& comm, std::optional<Foreman>& foreman,
                        const std::string& journal) {
  std::optional<Keeper> keeper;
  comm.together([&] { keeper.emplace(journal); });
  JobsReport report;
  DeferredError error;
  if (foreman) {
    Crew crew(comm, *keeper);
    error.attempt([&] { report = foreman->run(crew); });
    crew.dismiss();
  } else {
    serve(comm, *keeper);
  }
  keeper.reset();
  error.raise_everywhere(comm.get());
  return report;
}

}  // namespace
}  // namespace detail

std::filesystem::path job_log(const JobOptions& options, const Hierarchy& hierarchy,
                              EntityIndex job) {
  constexpr std::size_t longest_name = 200;
  std::string name = detail::percent_encoded(hierarchy.name(job), "/");
  if (name.size() > longest_name) {
    // No encoded id has a %% in it.
    name = fmt::format("{}%%{}", name.substr(0, longest_name), job + 1);
  }
  return options.logs / (name + ".log");
}

JobsReport run_jobs(MPI_Comm comm, const Workflow* workflow, const Machine* machine,
                    const Plan* plan, const JobOptions& options) {
  const detail::Stopwatch clock;
  const auto own = detail::Communicator::duplicate(comm);
  std::vector<std::string> hosts = detail::gather_host_names(own);
  std::optional<detail::Foreman> foreman;
  JobsReport report;
  own.together([&] {
    if (own.is_root()) {
      detail::require_runnable(workflow, machine, plan, options, own.size());
      if (!options.any_hosts && !options.dry_run) {
        detail::require_real_hosts(workflow->hierarchy, *machine, *plan, hosts, options);
      }
      foreman.emplace(*workflow, *machine, *plan, std::move(hosts), options, clock);
      report = options.dry_run ? foreman->rehearse() : JobsReport{};
    }
  });
  if (!own.broadcast(options.dry_run)) {
    detail::make_log_folder(own, detail::path_of_root(own, options.logs));
    report =
        detail::work_through(own, foreman, detail::path_of_root(own, options.journal.value_or("")));
  }
  report.counts = own.broadcast(report.counts);
  return report;
}

}  // namespace kinplace
