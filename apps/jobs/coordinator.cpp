#include "jobs/coordinator.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/resume.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {

Coordinator::Coordinator(Workflow workflow, Machine machine, const Plan& plan,
                         std::vector<std::string> hosts, const JobOptions& options, Stopwatch clock)
    : workflow_(std::move(workflow)),
      machine_(std::move(machine)),
      hosts_(std::move(hosts)),
      options_(options),
      clock_(clock),
      scheduler_(resume(plan)),
      running_(machine_.node_count()) {}

Scheduler Coordinator::resume(const Plan& plan) {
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

JobsReport Coordinator::run(WorkerRanks& workers) {
  Stopwatch since_progress;
  Stopwatch since_sync;
  for (bool has_news = true; !scheduler_.is_over();) {
    if (has_news) {
      const std::vector<JobStart> starts = scheduler_.dispatch();
      for (const auto [job, node] : starts) {
        running_[node] = {.job = job, .start = clock_.seconds()};
        if (is_outdated_[job]) {
          record(node, JobEvent::restarted, 0);
        }
        advance(node, workers);
      }
      has_news = !starts.empty();  // a job with no command has ended already
    } else if (const std::optional<NodeExit> next = workers.next_exit()) {
      running_[next->node].exits.push_back(next->exit);
      advance(next->node, workers);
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

void Coordinator::advance(NodeId node, WorkerRanks& workers) {
  RunningJob& running = running_[node];
  while (true) {
    try {
      if (std::optional<Command> command = next_command(node)) {
        return workers.start(node, launch_of(std::move(*command), node));
      }
    } catch (const InputError& error) {
      running.exits.push_back(
          exit_because(Exit::Kind::not_started, fmt::format("could not start: {}", error.what())));
      continue;
    }
    if (!end_attempt(node)) {
      return scheduler_.finish({running.job, node}, attempts_.back().failure.empty());
    }
    running = {.job = running.job, .retry = running.retry + 1, .start = clock_.seconds()};
  }
}

std::optional<Command> Coordinator::next_command(NodeId node) {
  RunningJob& running = running_[node];
  const Attempt attempt{running.job, running.retry, std::time(nullptr), scheduler_.counts().failed};
  std::optional<Command> command = workflow_.source->command(attempt, running.exits);
  if (!command || command->is_script) {
    return command;
  }
  if (command->needs_gpu && !machine_.offers(node, "gpu")) {
    throw InputError(
        "its submit file now requests a GPU, which the node lacks; give the job the constraint "
        "needs gpu");
  }
  if (journal_) {
    running.checksum = job_checksum(*workflow_.source, running.job);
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

void Coordinator::record(NodeId node, JobEvent event, double seconds) {
  const RunningJob& running = running_[node];
  const Node place = machine_.node(node);
  if (journal_) {
    journal_->add({std::string(workflow_.hierarchy.name(running.job)), event, place.name,
                   hosts_[node], seconds, seconds * place.speed,
                   running.checksum.empty() ? job_checksum(*workflow_.source, running.job)
                                            : running.checksum});
  }
}

Launch Coordinator::launch_of(Command command, NodeId node) const {
  const RunningJob& running = running_[node];
  command.environment.push_back("KINPLACE_NODE=" + machine_.node(node).name);
  command.environment.push_back(
      fmt::format("KINPLACE_ID={}", workflow_.hierarchy.name(running.job)));
  return {.command = std::move(command),
          .log = job_log(options_, workflow_.hierarchy, running.job),
          .continues_log = running.retry > 0 || !running.exits.empty(),
          .timeout = options_.timeout};
}

bool Coordinator::end_attempt(NodeId node) {
  const RunningJob& running = running_[node];
  const Exit last = running.exits.empty() ? Exit{} : running.exits.back();
  JobAttempt& attempt = attempts_.emplace_back(JobAttempt{
      .job = running.job, .node = node, .start = running.start, .failure = describe_failure(last)});
  for (const Exit& exit : running.exits) {
    attempt.seconds += exit.seconds;
    attempt.peak_memory = std::max(attempt.peak_memory, exit.peak_memory);
  }
  const std::string_view id = workflow_.hierarchy.name(running.job);
  record(node, last.is_success() ? JobEvent::succeeded : JobEvent::failed, attempt.seconds);
  const JobTraits traits = workflow_.source->traits(running.job);
  const bool is_final = last.kind == Exit::Kind::exited && traits.final_status == last.code;
  const bool goes_on =
      !last.is_success() && !is_final && running.retry < traits.retries.value_or(options_.retries);
  if (!last.is_success() && options_.on_warning) {
    options_.on_warning(fmt::format(
        "job {} on node {} {}; {}", in_quotes(id), abridged(machine_.node(node).name),
        attempt.failure,
        goes_on ? "trying again"
                : "its log is " +
                      printable(job_log(options_, workflow_.hierarchy, running.job).native())));
  }
  return goes_on;
}

JobsReport Coordinator::dry_run() {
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
