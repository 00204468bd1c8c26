#include "jobs/coordinator.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/library.hpp"
#include "jobs/resume.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {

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
    only_read = read_journal(InputFile(*options_.journal));
  }
  const Hierarchy& hierarchy = workflow_.hierarchy;
  Successes successes =
      find_successes(workflow_, journal_ ? journal_->earlier() : only_read, options_);
  is_outdated_ = options_.keep_finished ? std::vector<bool>(successes.size())
                                        : drop_outdated(successes, workflow_, options_);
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
        if (is_outdated_[job]) {
          record(node, JobEvent::restarted, 0);
        }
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
    try {
      if (std::optional<Command> command = next_command(node)) {
        return crew.start(node, launch_of(std::move(*command), node));
      }
    } catch (const InputError& error) {
      shift.exits.push_back(
          exit_because(Exit::Kind::not_started, fmt::format("could not start: {}", error.what())));
      continue;
    }
    if (!end_attempt(node)) {
      return scheduler_.finish({shift.job, node}, attempts_.back().failure.empty());
    }
    shift = {.job = shift.job, .retry = shift.retry + 1, .start = clock_.seconds()};
  }
}

std::optional<Command> Foreman::next_command(NodeId node) {
  Shift& shift = shifts_[node];
  const Attempt attempt{shift.job, shift.retry, std::time(nullptr), scheduler_.counts().failed};
  std::optional<Command> command = workflow_.source->command(attempt, shift.exits);
  if (!command || command->is_script) {
    return command;
  }
  if (command->needs_gpu && !machine_.offers(node, "gpu")) {
    throw InputError(
        "its submit file now requests a GPU, which the node lacks; give the job the constraint "
        "needs gpu");
  }
  if (journal_) {
    shift.checksum = job_checksum(*workflow_.source, shift.job);
    for (const std::string& file : {command->output, command->error}) {
      std::error_code error;
      if (!file.empty() &&
          std::filesystem::equivalent(std::filesystem::path(command->folder) / file,
                                      *options_.journal, error)) {
        throw InputError("its output would overwrite the journal; name another journal");
      }
    }
  }
  return command;
}

void Foreman::record(NodeId node, JobEvent event, double seconds) {
  const Shift& shift = shifts_[node];
  const Node place = machine_.node(node);
  if (journal_) {
    journal_->add(
        {std::string(workflow_.hierarchy.name(shift.job)), event, place.name, hosts_[node], seconds,
         seconds * place.speed,
         shift.checksum.empty() ? job_checksum(*workflow_.source, shift.job) : shift.checksum});
  }
}

Launch Foreman::launch_of(Command command, NodeId node) const {
  const Shift& shift = shifts_[node];
  command.environment.push_back("KINPLACE_NODE=" + machine_.node(node).name);
  command.environment.push_back(fmt::format("KINPLACE_ID={}", workflow_.hierarchy.name(shift.job)));
  return {.command = std::move(command),
          .log = job_log(options_, workflow_.hierarchy, shift.job),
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
  record(node, last.is_success() ? JobEvent::succeeded : JobEvent::failed, attempt.seconds);
  const JobTraits traits = workflow_.source->traits(shift.job);
  const bool is_final = last.kind == Exit::Kind::exited && traits.final_status == last.code;
  const bool goes_on =
      !last.is_success() && !is_final && shift.retry < traits.retries.value_or(options_.retries);
  if (!last.is_success() && options_.on_warning) {
    options_.on_warning(fmt::format(
        "job {} on node {} {}; {}", in_quotes(id), abridged(machine_.node(node).name),
        attempt.failure,
        goes_on ? "trying again"
                : "its log is " +
                      printable(job_log(options_, workflow_.hierarchy, shift.job).native())));
  }
  return goes_on;
}

JobsReport Foreman::rehearse() {
  const JobCounts counts = scheduler_.counts();
  const std::string_view shell = ::access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
  std::multimap<double, JobStart> by_end;
  for (double now = 0; !scheduler_.is_over();) {
    for (const auto [job, node] : scheduler_.dispatch()) {
      const double seconds = workflow_.hierarchy.weight(job) / machine_.node(node).speed;
      attempts_.push_back({.job = job,
                           .node = node,
                           .start = now,
                           .seconds = seconds,
                           .command = shell_line(*workflow_.source,
                                                 {.job = job, .time = std::time(nullptr)}, shell)});
      by_end.emplace(now + seconds, JobStart{job, node});
    }
    now = by_end.begin()->first;
    while (const auto ended = by_end.extract(now)) {
      scheduler_.finish(ended.mapped(), true);
    }
  }
  return {.counts = counts, .attempts = std::move(attempts_)};
}

}  // namespace kinplace::app
