#include "jobs/command.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <sys/stat.h>

#include <kinplace/partition/errors.hpp>

#include "common/mpi/hosts.hpp"
#include "common/mpi/planning.hpp"
#include "common/outputs.hpp"
#include "jobs/run_jobs.hpp"

namespace kinplace::app {
namespace {

constexpr const char* jobs_footer = R"(Examples:
  mpirun -n 8 kinplace-run jobs --array 1-500 -- Rscript fit.R {}
  mpirun -n 8 kinplace-run jobs steps.csv --journal steps.journal --retries 2
  mpirun -n 8 kinplace-run jobs workflow.dag --constraints groups.csv --dry-run

INPUT is a hierarchy CSV with a shell line in its command column, or a DAGMan file. Each rank runs
one job at a time, after its parents have succeeded, with KINPLACE_NODE and KINPLACE_ID set.)";

struct JobsCall : PlanCall {
  std::optional<std::string> array{};
  /// The words after `--`.
  std::vector<std::string> command{};
  std::optional<std::filesystem::path> logs{};
  JobOptions options{};
};

void check_jobs_call(const JobsCall& call) {
  if (call.array.has_value() == !call.input.path.empty() ||
      (!call.array && !call.command.empty())) {
    throw InputError(
        "give either INPUT, or --array VALUES -- COMMAND; see 'kinplace-run jobs --help'");
  }
  const std::string values = call.array.value_or("");
  check_paths(call,
              {call.options.journal.value_or(""), values.starts_with('@') ? values.substr(1) : ""},
              std::nullopt);
}

Workflow read_jobs(const JobsCall& call, const ReadOptions& reading) {
  Workflow workflow = call.array ? array_workflow(*call.array, call.command, reading)
                                 : read_workflow(call.input.path, reading);
  workflow.hierarchy = amended(workflow.hierarchy, call.input, reading);
  return workflow;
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
    const std::filesystem::path log = job_log(options, hierarchy, job);
    for (auto [same, end] = by_key.equal_range(key_of(log)); same != end; ++same) {
      require_other_file(log, same->second);
    }
  }
}

std::string describe_counts(const JobCounts& counts) {
  return fmt::format(
      "{} succeeded{}, {} failed, {} skipped", grouped(counts.succeeded),
      counts.resumed > 0 ? fmt::format(" ({} before this run)", grouped(counts.resumed)) : "",
      grouped(counts.failed), grouped(counts.skipped));
}

/// Sets up progress reports. Under a launcher, standard error is not a terminal even if someone is
/// watching, so there they are whole lines, first after 10 s and then at growing intervals.
void show_jobs_progress(JobOptions& options, EntityIndex jobs, Console& console) {
  options.on_progress = [jobs, &console, start = MPI_Wtime(),
                         due = 10.0](const JobCounts& counts) mutable {
    const double seconds = MPI_Wtime() - start;
    const std::string text = fmt::format("{:.0f} s: of {}, {}", seconds,
                                         counted(jobs, "job", "jobs"), describe_counts(counts));
    if (console.is_terminal()) {
      console.show_status(text);
    } else if (seconds >= due) {
      console.note(text + "\n");
      due = seconds + std::clamp(seconds / 4, 10.0, 300.0);
    }
  };
}

/// Returns `text` with control characters escaped as \xNN.
std::string one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    line += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return line;
}

std::string list_attempts(const Planned& planned, const JobsReport& report) {
  std::string lines;
  for (const JobAttempt& attempt : report.attempts) {
    lines +=
        fmt::format("{}\t{}\t{}\n", one_line(planned.hierarchy.name(attempt.job)),
                    one_line(planned.machine.node(attempt.node).name), one_line(attempt.command));
  }
  return lines;
}

std::string list_jobs(const Hierarchy& hierarchy, const std::vector<EntityIndex>& jobs) {
  constexpr std::ptrdiff_t shown = 100;
  std::string list;
  for (std::ptrdiff_t at = 0; at < std::min(shown, std::ssize(jobs)); ++at) {
    list += fmt::format("{}'{}'", at == 0 ? "" : ", ", one_line(hierarchy.name(jobs[at])));
  }
  return std::ssize(jobs) > shown ? fmt::format("{} and {} more", list, std::ssize(jobs) - shown)
                                  : list;
}

std::string describe_failures(const Hierarchy& hierarchy, const JobsReport& report) {
  std::string text = fmt::format("{} failed: {}", counted(report.counts.failed, "job", "jobs"),
                                 list_jobs(hierarchy, report.failed));
  if (!report.skipped.empty()) {
    text += fmt::format("; {} skipped: {}", counted(report.counts.skipped, "job was", "jobs were"),
                        list_jobs(hierarchy, report.skipped));
  }
  return text;
}

/// Collective. Adds the jobs, which ran from `start` until now, to the timeline and finishes it.
void finish_timeline(const JobsCall& call, const std::optional<Planned>& planned,
                     const JobsReport& report, double start, Timeline& timeline) {
  const double seconds = timeline.now() - start;
  std::vector<TraceSpan> spans;
  std::vector<RankUse> uses(planned ? planned->machine.node_count() : 0);
  for (std::size_t at = 0; !call.options.dry_run && at < report.attempts.size(); ++at) {
    const JobAttempt& attempt = report.attempts[at];
    RankUse& use = uses[attempt.node];
    use = {use.busy + attempt.seconds / seconds, std::max(use.peak_memory, attempt.peak_memory)};
    if (call.trace) {
      spans.push_back({attempt.node, "jobs", std::string(planned->hierarchy.name(attempt.job)),
                       start + attempt.start, attempt.seconds,
                       attempt.failure.empty() ? "succeeded" : attempt.failure});
    }
  }
  timeline.finish(call.trace, std::move(spans), uses);
}

Summary summarise_jobs(const JobOptions& options, const JobsReport& report,
                       const Timeline& timeline) {
  const JobCounts& counts = report.counts;
  Summary summary;
  summary.add_count("succeeded", counts.succeeded);
  summary.add_count("failed", counts.failed);
  summary.add_count("skipped", counts.skipped);
  summary.add_count("resumed", counts.resumed);
  summary.add_line("jobs", describe_counts(counts));
  summary.add_times(timeline.phases().times());
  timeline.add_ranks_to(summary);
  summary.add_line("logs", options.logs.native());
  summary.add_line("journal", options.journal
                                  ? options.journal->native()
                                  : "not kept; add --journal FILE to be able to resume");
  return summary;
}

/// Prints the summary. A dry run prints its list of jobs instead, or with --json both.
void print_outcome(const JobsCall& call, const Planned& planned, const JobsReport& report,
                   const Summary& summary, const SummaryPrinter& printer, Console& console) {
  if (call.options.dry_run && !call.flags.json) {
    return print(list_attempts(planned, report));
  }
  console.note(call.options.dry_run ? list_attempts(planned, report) : "");
  printer.print(summary);
  if (!report.failed.empty()) {
    console.error(describe_failures(planned.hierarchy, report));
  }
}

ExitCode run_workflow(const JobsCall& call, const Rank& rank) {
  on_root(rank, [&] { check_jobs_call(call); });
  require_working_folder(rank);
  const SummaryPrinter printer(rank.console, call.flags.json, call.trace);
  Timeline timeline(rank);
  std::optional<Workflow> workflow;
  std::set<std::filesystem::path> inputs;
  ReadOptions reading = read_options(call.input, rank.console, call.flags.options.threads, {});
  reading.on_input = [&inputs](const std::filesystem::path& file) { inputs.insert(file); };
  const std::optional<Planned> planned = plan_for_ranks(call, rank, timeline, reading, [&] {
    return workflow.emplace(read_jobs(call, reading)).hierarchy;
  });

  JobOptions options = call.options;
  options.logs = call.logs.value_or(options.logs);
  on_root(rank, [&] {
    require_separate_outputs(call, options, planned->hierarchy, std::move(inputs));
    options.misplaced_ranks = planned->misplaced_ranks;
  });
  options.on_warning = [&](const std::string& text) { rank.console.warn(text); };
  show_jobs_progress(options, planned ? planned->hierarchy.entity_count() : 0, rank.console);
  const double start = timeline.now();
  JobsReport report;
  {
    const Timeline::Phase phase(timeline, "run", true);
    report = planned
                 ? run_jobs(MPI_COMM_WORLD, &*workflow, &planned->machine, &planned->plan, options)
                 : run_jobs(MPI_COMM_WORLD, nullptr, nullptr, nullptr);
  }
  finish_timeline(call, planned, report, start, timeline);
  on_root(rank, [&] {
    print_outcome(call, *planned, report, summarise_jobs(options, report, timeline), printer,
                  rank.console);
  });
  return report.counts.failed > 0 ? exit_failed : exit_done;
}

void add_run_flags(Subcommand& command, JobsCall& call) {
  JobOptions& options = call.options;
  command.add("--array", "VALUES",
              "Run the command after -- for each value, in place of {} "
              "or its fields {1}, {2}: 1-500, 0-99:3,200 or @FILE",
              [&call](const std::string& text) { call.array = text; });
  command.add_path("--journal", options.journal,
                   "Record the jobs here, and leave out those that it shows as succeeded");
  command.add_path("--logs", call.logs, "The folder for each job's log (default kinplace-logs)",
                   "FOLDER");
  command.add_switch(
      "--keep-finished", options.keep_finished,
      "Run no job again that has succeeded, even if its command or an ancestor has changed");
  command.add_switch("--any-hosts", options.any_hosts,
                     "Run even if the ranks' real hosts break a pin or an apart");
  command.add_number("--retries", "N", options.retries, 0, "a count of 0 or more",
                     "Further attempts at a job that fails (default 0)");
  command.add_number("--timeout", "SECONDS", options.timeout, 0,
                     "a number of seconds, or 0 for no limit",
                     "End a job after this time, and count it as failed");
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
  add_plan_flags(command, *call).required(false);
  command.run = [call, &rank] { return run_workflow(*call, rank); };
}

}  // namespace kinplace::app
