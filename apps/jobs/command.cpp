#include "jobs/command.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <sys/stat.h>

#include <kinplace/partition/errors.hpp>

#include "common/jobs/room.hpp"
#include "common/mpi/hosts.hpp"
#include "common/mpi/planning.hpp"
#include "common/outputs.hpp"
#include "jobs/outcome.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

constexpr const char* jobs_footer = R"(Examples:
  mpirun -n 8 kinplace-run jobs --array 1-500 -- Rscript fit.R {}
  mpirun -n 8 kinplace-run jobs steps.csv --journal steps.journal --retries 2
  mpirun -n 8 kinplace-run jobs workflow.dag --constraints groups.csv --dry-run
  kinplace-run jobs --commands list.txt --slots 4

INPUT is a CSV file with a shell line in its command column, or a DAGMan file. A job starts once its
parents have succeeded and a host has its cpus, memory and gpus free.)";

struct JobsCall : PlanCall {
  std::optional<std::string> array{};
  /// The words after `--`.
  std::vector<std::string> command{};
  std::optional<std::filesystem::path> commands{};
  std::optional<std::filesystem::path> logs{};
  int slots = 1;
  JobOptions options{};
};

void check_jobs_call(const JobsCall& call) {
  const int sources =
      (call.array ? 1 : 0) + (call.commands ? 1 : 0) + (call.input.path.empty() ? 0 : 1);
  if (sources != 1 || (!call.array && !call.command.empty())) {
    throw InputError(
        "give either INPUT, or --array VALUES -- COMMAND, or --commands FILE; see 'kinplace-run "
        "jobs --help'");
  }
  const std::string values = call.array.value_or("");
  check_paths(call,
              {call.options.journal.value_or(""), call.commands.value_or(""),
               values.starts_with('@') ? values.substr(1) : ""},
              std::nullopt);
}

/// Throws InputError if the trace, the journal or a log is one of the input `files` or another
/// output. The journal may also be the --weights file, since it is only appended to.
void require_separate_outputs(const JobsCall& call, const JobOptions& options,
                              const Hierarchy& hierarchy, std::set<std::filesystem::path> files) {
  for (const std::filesystem::path& file : files) {
    if (call.trace) {
      require_other_file(*call.trace, file);
    }
    if (options.journal && file != call.input.weights) {
      require_other_file(*options.journal, file);
    }
  }
  files.insert({options.journal.value_or(""), call.trace.value_or("")});
  // There may be millions of logs, so each is compared only with the files of its inode or name.
  const auto key_of = [](const std::filesystem::path& path) {
    struct stat status{};
    return ::stat(path == "-" ? "/dev/stdin" : path.c_str(), &status) == 0
               ? fmt::format("/{}", status.st_ino)
               : path.filename().native();
  };
  std::multimap<std::string, std::filesystem::path> by_key;
  for (const std::filesystem::path& file : files) {
    by_key.emplace(key_of(file), file);
  }
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    const std::filesystem::path log = job_log(options, hierarchy.name(job), job);
    for (auto [same, end] = by_key.equal_range(key_of(log)); same != end; ++same) {
      require_other_file(log, same->second);
    }
  }
}

/// Returns the nodes with their real hosts, so that pins and `apart` can refer to those.
Machine with_real_hosts(const Machine& machine, const std::vector<RankOffer>& offers) {
  std::vector<Node> nodes;
  for (const RankOffer& offer : offers) {
    nodes.push_back(machine.node(static_cast<NodeId>(nodes.size())));
    nodes.back().host = offer.host;
  }
  return Machine(std::move(nodes));
}

/// Reads the jobs, and finds where they fit. The run has no plan yet.
JobRun prepare_run(const JobsCall& call, const ReadOptions& reading, Machine machine,
                   const std::vector<RankOffer>& offers) {
  const auto is_elsewhere = [&](const RankOffer& offer) { return offer.host != offers[0].host; };
  if (!call.machine.path && !call.options.any_hosts && std::ranges::any_of(offers, is_elsewhere)) {
    machine = with_real_hosts(machine, offers);
  }
  Workflow workflow = call.array      ? array_workflow(*call.array, call.command, reading)
                      : call.commands ? read_command_list(*call.commands, reading)
                                      : read_workflow(call.input.path, reading);
  const Hierarchy jobs = amended(workflow.hierarchy, call.input, reading);
  std::vector<JobRequest> requests(jobs.entity_count());
  for (EntityIndex job = 0; job < jobs.entity_count(); ++job) {
    requests[job] = workflow.source->traits(job).request;
  }
  std::vector<Resources> demands = demands_of(jobs, requests);
  Hardware hardware = pool_offers(offers, machine, call.slots);
  const std::vector<Resources> rooms = hardware.rooms();
  for (const auto& [name, demand] : workflow.inner_demands) {
    require_room(name, demand, rooms);
  }
  const PlannerInput planned = with_room({machine, jobs}, demands, rooms, false);
  workflow.hierarchy = planned.hierarchy;
  JobOptions options = call.options;
  options.logs = call.logs.value_or(options.logs);
  options.are_weights_seconds = call.input.weights.has_value();
  return {std::move(workflow), std::move(demands), planned.machine, std::move(hardware), {}, {},
          std::move(options)};
}

/// Collective. Reads and plans the jobs on rank 0. The other ranks get nullopt.
std::optional<JobRun> plan_run(const JobsCall& call, const Rank& rank, const Communicator& comm,
                               Timeline& timeline) {
  const std::vector<RankOffer> offers = gather_offers(comm);
  std::set<std::filesystem::path> inputs;
  ReadOptions reading = read_options(call.input, rank.console, call.flags.options.threads, {});
  reading.on_input = [&inputs](const std::filesystem::path& file) { inputs.insert(file); };
  std::optional<JobRun> run;
  std::optional<Planned> planned =
      plan_for_ranks(call, rank, timeline, reading, [&](const Machine& machine) {
        run = prepare_run(call, reading, machine, offers);
        return Planned{run->machine, run->workflow.hierarchy};
      });
  on_root(rank, [&] {
    require_separate_outputs(call, run->options, planned->hierarchy, std::move(inputs));
    run->plan = std::move(planned->plan);
    run->misplaced_ranks = planned->misplaced_ranks;
    run->options.on_warning = [&rank](const std::string& text) { rank.console.warn(text); };
    run->options.on_progress = progress_display(planned->hierarchy.entity_count(), rank.console);
  });
  return run;
}

ExitCode run_workflow(const JobsCall& call, const Rank& rank) {
  on_root(rank, [&] { check_jobs_call(call); });
  require_working_folder(rank);
  const SummaryPrinter printer(rank.console, call.flags.json, call.trace);
  const Communicator comm = Communicator::duplicate(MPI_COMM_WORLD);
  Timeline timeline(rank);
  const std::optional<JobRun> run = plan_run(call, rank, comm, timeline);
  const JobRun* on_rank = run ? &*run : nullptr;
  const double start = timeline.now();
  JobsReport report;
  {
    const Timeline::Phase phase(timeline, "run", true);
    report = run_jobs(comm, on_rank);
  }
  finish_timeline(on_rank, report, start, call.trace, timeline);
  const bool is_whole = report.counts.is_success();
  on_root(rank, [&] {
    // A dry run prints its list of jobs instead of the summary, or with --json both.
    if (call.options.dry_run && !call.flags.json) {
      return print(list_commands(*run, report));
    }
    rank.console.note(call.options.dry_run ? list_commands(*run, report) : "");
    printer.print(summarise_jobs(run->options, report, timeline));
    if (!is_whole) {
      rank.console.error(describe_failures(run->workflow.hierarchy, report));
    }
  });
  return is_whole ? exit_done : exit_failed;
}

void add_limit_flags(Subcommand& command, JobsCall& call) {
  constexpr int most_slots = 4096;
  constexpr const char* seconds = "a number of seconds, or 0 for no limit";
  JobOptions& options = call.options;
  command.add_number("--slots", "N", call.slots, 1, "a count from 1 to 4096",
                     "The most jobs at once on each rank (default 1)", most_slots);
  command.add_number("--retries", "N", options.retries, 0, "a count of 0 or more",
                     "Further attempts at a job that fails (default 0)");
  command.add_number("--timeout", "SECONDS", options.timeout, 0, seconds,
                     "End a job after this time, and count it as failed");
  command.add_number("--max-failures", "N", options.max_failures, 0, "a count, or 0 for no limit",
                     "Start no more jobs once this many have failed");
  command.add("--wall-time", "SECONDS",
              "Start no job that cannot finish by then (default: the end of the Slurm job)",
              [&options](const std::string& text) {
                options.wall_time = parse_number(text);
                if (!(options.wall_time >= 0)) {
                  throw UsageError("--wall-time", seconds, text);
                }
              });
}

void add_run_flags(Subcommand& command, JobsCall& call) {
  JobOptions& options = call.options;
  command.add("--array", "VALUES",
              "Run the command after -- for each value, in place of {} "
              "or its fields {1}, {2}: 1-500, 0-99:3,200 or @FILE",
              [&call](const std::string& text) { call.array = text; });
  command.add_path("--commands", call.commands, "Run each line of this file with the shell");
  command.add_path("--journal", options.journal,
                   "Record the jobs here, and leave out those that it shows as succeeded");
  command.add_path("--logs", call.logs, "The folder for each job's log (default kinplace-logs)",
                   "FOLDER");
  command.add_switch(
      "--keep-finished", options.keep_finished,
      "Run no job again that has succeeded, even if its command or an ancestor has changed");
  command.add_switch("--any-hosts", options.any_hosts,
                     "Run even if the ranks' real hosts break a pin or an apart");
  command.add_switch("--dry-run", options.dry_run,
                     "List what would run and where, and run nothing");
  command.trailing_words = &call.command;
}

}  // namespace

void add_jobs_command(Program& program, const Rank& rank) {
  Subcommand& command =
      program.add_command("jobs", "Run the commands of a workflow or of a job array", jobs_footer);
  const auto call = std::make_shared<JobsCall>();
  add_run_flags(command, *call);
  add_limit_flags(command, *call);
  add_plan_flags(command, *call).required(false);
  command.run = [call, &rank] { return run_workflow(*call, rank); };
}

}  // namespace kinplace::app
