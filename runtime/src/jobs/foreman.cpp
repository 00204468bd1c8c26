#include "jobs/foreman.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "jobs/resume.hpp"
#include "model/machine_data.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {

Foreman::Foreman(Workflow workflow, Machine machine, const Plan& plan,
                 std::vector<std::string> hosts, const JobOptions& options, Stopwatch clock)
    : workflow_(std::move(workflow)),
      machine_(std::move(machine)),
      hosts_(std::move(hosts)),
      options_(options),
      clock_(clock),
      scheduler_(resume(plan)),
      shifts_(machine_.node_count()) {}

Scheduler Foreman::resume(const Plan& plan) {
  Journal only_read;
  std::error_code error;
  if (options_.journal && !options_.dry_run) {
    journal_.emplace(*options_.journal);
  } else if (options_.journal && std::filesystem::exists(*options_.journal, error)) {
    only_read = read_journal(*options_.journal);
  }
  const Hierarchy& hierarchy = workflow_.hierarchy;
  const Successes successes =
      find_successes(workflow_, journal_ ? journal_->earlier() : only_read, options_);
  std::vector<int> priorities;
  std::vector<bool> is_done;
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    const JobTraits traits = workflow_.source->traits(job);
    priorities.push_back(traits.priority);
    is_done.push_back(traits.is_done || successes[job] != nullptr);
  }
  return {hierarchy, machine_, plan_around(successes, hierarchy, machine_, hosts_, plan),
          std::move(priorities), is_done};
}

JobsReport Foreman::run(Crew& crew) {
  Stopwatch since_progress;
  Stopwatch since_sync;
  for (bool has_news = true; !scheduler_.is_over();) {
    if (has_news) {
      const std::vector<JobStart> starts = scheduler_.dispatch();
      for (const auto [job, node] : starts) {
        shifts_[node] = {.job = job, .start = clock_.seconds()};
        advance(node, crew);
      }
      has_news = !starts.empty();  // a job with no command has ended already
    } else if (const std::optional<NodeExit> next = crew.next_exit()) {
      shifts_[next->node].exits.push_back(next->exit);
      advance(next->node, crew);
      has_news = true;
    }
    if (options_.on_progress && since_progress.seconds() > 0.2) {
      options_.on_progress(scheduler_.counts());
      since_progress = {};
    }
    if (journal_ && (since_sync.seconds() > 5 || scheduler_.is_over())) {
      journal_->sync();
      since_sync = {};
    }
  }
  return {scheduler_.counts(), std::move(attempts_), scheduler_.jobs_in(JobState::failed),
          scheduler_.jobs_in(JobState::skipped)};
}

void Foreman::advance(NodeId node, Crew& crew) {
  Shift& shift = shifts_[node];
  while (true) {
    if (auto command = workflow_.source->command(shift.job, shift.retry, shift.exits)) {
      return crew.start(node, launch_of(std::move(*command), node));
    }
    if (!end_attempt(node)) {
      return scheduler_.finish({shift.job, node}, attempts_.back().failure.empty());
    }
    shift = {.job = shift.job, .retry = shift.retry + 1, .start = clock_.seconds()};
  }
}

Launch Foreman::launch_of(Command command, NodeId node) const {
  const Shift& shift = shifts_[node];
  command.environment.push_back("KINPLACE_NODE=" + machine_.data().name(node));
  command.environment.push_back(fmt::format("KINPLACE_ID={}", workflow_.hierarchy.name(shift.job)));
  return {.command = std::move(command),
          .log = log_of(shift.job),
          .continues_log = shift.retry > 0 || !shift.exits.empty(),
          .timeout = options_.timeout};
}

bool Foreman::end_attempt(NodeId node) {
  const Shift& shift = shifts_[node];
  const Exit last = shift.exits.empty() ? Exit{} : shift.exits.back();
  JobAttempt& attempt = attempts_.emplace_back(JobAttempt{
      .job = shift.job, .node = node, .start = shift.start, .failure = describe_failure(last)});
  for (const Exit& exit : shift.exits) {
    attempt.seconds += exit.seconds;
    attempt.peak_memory = std::max(attempt.peak_memory, exit.peak_memory);
  }
  const std::string_view id = workflow_.hierarchy.name(shift.job);
  const Node place = machine_.node(node);
  if (journal_) {
    journal_->add({std::string(id), last.is_success(), place.name, hosts_[node], attempt.seconds,
                   attempt.seconds * place.speed,
                   command_checksum(shell_line(*workflow_.source, shift.job))});
  }
  const JobTraits traits = workflow_.source->traits(shift.job);
  const bool is_final = last.kind == Exit::Kind::exited && traits.final_status == last.code;
  const bool goes_on =
      !last.is_success() && !is_final && shift.retry < traits.retries.value_or(options_.retries);
  if (!last.is_success() && options_.on_warning) {
    options_.on_warning(fmt::format(
        "job {} on node {} {}; {}", in_quotes(id), abridged(place.name), attempt.failure,
        goes_on ? "trying again" : "its log is " + printable(log_of(shift.job))));
  }
  return goes_on;
}

std::string Foreman::log_of(EntityIndex job) const {
  constexpr std::size_t longest_name = 200;
  std::string name = percent_encoded(workflow_.hierarchy.name(job), "/");
  if (name.size() > longest_name) {
    // No encoded id has a %% in it.
    name = fmt::format("{}%%{}", name.substr(0, longest_name), job + 1);
  }
  return options_.logs / (name + ".log");
}

JobsReport Foreman::rehearse() {
  const JobCounts counts = scheduler_.counts();
  std::multimap<double, JobStart> by_end;
  for (double now = 0; !scheduler_.is_over();) {
    for (const auto [job, node] : scheduler_.dispatch()) {
      const double seconds = workflow_.hierarchy.weight(job) / machine_.node(node).speed;
      attempts_.push_back({.job = job,
                           .node = node,
                           .start = now,
                           .seconds = seconds,
                           .command = shell_line(*workflow_.source, job)});
      by_end.emplace(now + seconds, JobStart{job, node});
    }
    now = by_end.begin()->first;
    while (const auto ended = by_end.extract(now)) {
      scheduler_.finish(ended.mapped(), true);
    }
  }
  return {.counts = counts, .attempts = std::move(attempts_)};
}

}  // namespace kinplace::detail
