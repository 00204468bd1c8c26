#include "jobs/outcome.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

namespace kinplace::app {
namespace {

std::string describe_counts(const JobCounts& counts) {
  return fmt::format(
      "{} succeeded{}, {} failed, {} skipped", grouped(counts.succeeded),
      counts.resumed > 0 ? fmt::format(" ({} before this run)", grouped(counts.resumed)) : "",
      grouped(counts.failed), grouped(counts.skipped));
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

std::string list_jobs(const Hierarchy& hierarchy, const std::vector<EntityIndex>& jobs) {
  constexpr std::ptrdiff_t shown = 100;
  std::string list;
  for (std::ptrdiff_t at = 0; at < std::min(shown, std::ssize(jobs)); ++at) {
    list += fmt::format("{}'{}'", at == 0 ? "" : ", ", one_line(hierarchy.name(jobs[at])));
  }
  return std::ssize(jobs) > shown ? fmt::format("{} and {} more", list, std::ssize(jobs) - shown)
                                  : list;
}

/// Returns a span for each command. Those that ran at once on a rank go in rows of their own.
std::vector<TraceSpan> spans_of(const JobRun& run, std::vector<CommandRun> commands, double shift) {
  std::ranges::stable_sort(commands, {}, &CommandRun::start);
  std::map<NodeId, std::vector<double>> row_ends;
  std::vector<TraceSpan> spans;
  for (const CommandRun& command : commands) {
    std::vector<double>& ends = row_ends[command.node];
    auto row = std::ranges::find_if(ends, [&](double end) { return end <= command.start; });
    if (row == ends.end()) {
      row = std::ssize(ends) < run.hardware.cluster.slots ? ends.emplace(ends.end())
                                                          : std::ranges::min_element(ends);
    }
    *row = command.start + command.seconds;
    const auto number = row - ends.begin() + 1;
    spans.push_back({command.node, number == 1 ? "jobs" : fmt::format("jobs {}", number),
                     command.inner_id.empty()
                         ? std::string(run.workflow.hierarchy.name(command.job))
                         : command.inner_id,
                     command.start + shift, command.seconds,
                     command.failure.empty() ? "succeeded" : command.failure});
  }
  return spans;
}

}  // namespace

// Under a launcher, standard error is not a terminal even if someone is
// watching, so there reports are whole lines, first after 10 s and then at growing intervals.
std::function<void(const JobCounts&)> progress_display(EntityIndex jobs, Console& console) {
  return [jobs, &console, start = MPI_Wtime(), due = 10.0](const JobCounts& counts) mutable {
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

void finish_timeline(const JobRun* run, const JobsReport& report, double start,
                     const std::optional<std::filesystem::path>& trace, Timeline& timeline) {
  if (run == nullptr) {
    return timeline.finish(trace);
  }
  const double available = (timeline.now() - start) * run->hardware.cluster.slots;
  std::vector<RankUse> uses(run->machine.node_count());
  for (const CommandRun& command : report.commands) {
    RankUse& use = uses[command.node];
    use = {use.busy + command.seconds / available, std::max(use.peak_memory, command.peak_memory)};
  }
  const double shift = timeline.now() - run->options.clock.seconds();
  timeline.finish(trace,
                  trace && !run->options.dry_run ? spans_of(*run, report.commands, shift)
                                                 : std::vector<TraceSpan>(),
                  uses);
}

std::string list_commands(const JobRun& run, const JobsReport& report) {
  const std::string_view shell = ::access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
  std::string lines;
  for (const CommandRun& command : report.commands) {
    const Attempt attempt{.job = command.job, .time = std::time(nullptr)};
    lines += fmt::format("{}\t{}\t{}\n", one_line(run.workflow.hierarchy.name(command.job)),
                         one_line(run.machine.node(command.node).name),
                         one_line(shell_line(*run.workflow.source, attempt, shell)));
  }
  return lines;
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

std::string describe_failures(const Hierarchy& hierarchy, const JobsReport& report) {
  std::vector<std::string> parts;
  if (report.stop != JobsReport::Stop::none) {
    parts.emplace_back(
        report.stop == JobsReport::Stop::failures
            ? "the run stopped at --max-failures"
            : "the wall time was too short for all jobs (--wall-time 0 tries them anyway)");
  }
  if (!report.failed.empty()) {
    parts.push_back(fmt::format("{} failed: {}", counted(report.counts.failed, "job", "jobs"),
                                list_jobs(hierarchy, report.failed)));
  }
  if (!report.skipped.empty()) {
    parts.push_back(fmt::format("{} skipped: {}",
                                counted(report.counts.skipped, "job was", "jobs were"),
                                list_jobs(hierarchy, report.skipped)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace kinplace::app
