#include "jobs/coordinator.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

template <class Item>
std::vector<Item> items_at(const std::vector<Item>& items, const std::vector<int>& positions) {
  std::vector<Item> chosen(positions.size());
  std::ranges::transform(positions, chosen.begin(), [&](int at) { return items[at]; });
  return chosen;
}

/// Throws InputError if a file that the launch writes is the journal.
void require_other_than_journal(const Launch& launch, bool has_checked_log,
                                const std::filesystem::path& journal) {
  const Command& command = launch.command;
  const auto is_journal = [&](const std::filesystem::path& folder, const std::string& file) {
    std::error_code error;
    return !file.empty() && std::filesystem::equivalent(folder / file, journal, error);
  };
  if (is_journal(command.folder, command.output) || is_journal(command.folder, command.error) ||
      (!has_checked_log && is_journal({}, launch.log))) {
    throw InputError("its output would overwrite the journal; name another journal");
  }
}

}  // namespace

Coordinator::Coordinator(const JobRun& run, Ledger& ledger, WorkerRanks& workers)
    : run_(run),
      ledger_(ledger),
      scheduler_(ledger.scheduler()),
      workers_(workers),
      wall_time_(run.options.wall_time, run.options.clock, run.options.are_weights_seconds),
      assigns_gpus_(
          std::ranges::any_of(run.demands, &Resources::gpus) ||
          std::ranges::any_of(std::views::values(run.workflow.inner_demands), &Resources::gpus)) {
  for (TaskId job = 1; job < scheduler_.group(0).count; ++job) {
    has_equal_weights_ =
        has_equal_weights_ && scheduler_.task(job).weight == scheduler_.task(0).weight;
  }
}

JobsReport Coordinator::run() {
  Stopwatch since_progress;
  Stopwatch since_sync;
  for (bool has_news = true; !scheduler_.group(0).is_over();) {
    if (!due_.empty()) {
      std::ranges::for_each(std::exchange(due_, {}), [this](TaskId task) { advance(task); });
      has_news = true;
    } else if (has_news) {
      std::vector<TaskStart> starts = scheduler_.dispatch();
      has_news = !starts.empty();
      for (TaskStart& start : starts) {
        begin(std::move(start));
      }
    } else if (const std::optional<Exit> exit = workers_.next_exit()) {
      take_exit(*exit);
    }
    if (since_progress.seconds() > 0.2) {
      run_.options.on_progress(ledger_.counts());
      since_progress = {};
    }
    if (since_sync.seconds() > 5) {
      ledger_.sync();
      since_sync = {};
    }
  }
  ledger_.sync();
  report_.counts = ledger_.counts();
  report_.counts.has_ended_early =
      aborted_.contains(0) && aborted_.at(0) == 0 && report_.stop == JobsReport::Stop::none;
  for (TaskId job = 0; job < scheduler_.group(0).count; ++job) {
    if (const TaskState state = scheduler_.state(job); state != TaskState::succeeded) {
      (state == TaskState::failed ? report_.failed : report_.skipped).push_back(job);
    }
  }
  return std::move(report_);
}

void Coordinator::begin(TaskStart start) {
  const TaskId task = start.task;
  if (!active_.contains(task)) {
    if (!may_begin(task, start.node)) {
      return finish(task, TaskState::skipped);
    }
    ledger_.note_start(task, start.node);
    active_[task].least = scheduler_.task(task).demand;
  }
  Progress& progress = active_[task];
  progress.start = std::move(start);
  progress.is_holding = true;
  advance(task);
}

void Coordinator::take_exit(const Exit& exit) {
  const TaskId task = exit.tag;
  Progress& progress = active_.at(task);
  progress.exits.push_back(exit);
  progress.seconds += exit.seconds;
  report_.commands.push_back({task, scheduler_.group_of(task) > 0 ? ledger_.id_of(task) : "",
                              progress.start.node, run_.options.clock.seconds() - exit.seconds,
                              exit.seconds, exit.peak_memory, describe_failure(exit)});
  if (exit.kind == Exit::Kind::timed_out && progress.is_racing) {
    report_.stop = JobsReport::Stop::wall_time;
    progress.is_cut_short = true;
  }
  due_.push_back(task);
}

void Coordinator::advance(TaskId task) {
  Progress& progress = active_.at(task);
  if (progress.is_cut_short) {
    return finish(task, TaskState::skipped);
  }
  const int group = scheduler_.group_of(task);
  const Attempt attempt{ledger_.job_of(task), progress.retry, std::time(nullptr),
                        scheduler_.group(group).failed,
                        aborted_.contains(group) && aborted_.at(group) != 0};
  try {
    if (std::optional<Step> step = ledger_.source_of(task).step(attempt, progress.exits)) {
      return std::holds_alternative<Command>(*step)
                 ? begin_command(task, std::get<Command>(std::move(*step)))
                 : begin_inner(task, std::get<Workflow>(std::move(*step)));
    }
  } catch (const InputError& error) {
    progress.exits.push_back(
        exit_because(Exit::Kind::not_run, fmt::format("could not start: {}", error.what())));
    return due_.push_back(task);
  }
  end_attempt(task);
}

void Coordinator::begin_command(TaskId task, Command command) {
  Progress& progress = active_.at(task);
  const Task& own = scheduler_.task(task);
  const Resources wanted =
      command.is_script ? Resources{} : command.request.resources.at_least(progress.least);
  if (!progress.is_holding || !wanted.fits_in(own.demand)) {
    if (!scheduler_.can_hold(own.node_set, wanted)) {
      throw InputError("its submit file now asks for more than any host has that it may use");
    }
    progress.is_holding = false;
    return scheduler_.requeue(task, wanted);
  }
  progress.checksum = command.is_script ? progress.checksum : ledger_.checksum_of(task);
  const Launch launch = launch_of(task, std::move(command));
  if (run_.options.journal) {
    require_other_than_journal(launch, scheduler_.group_of(task) == 0, *run_.options.journal);
  }
  workers_.start(progress.start.node, launch);
  progress.has_log = true;
}

void Coordinator::begin_inner(TaskId task, Workflow inner) {
  Progress& progress = active_.at(task);
  // The checksum of a SUBDAG is taken at its end, since its jobs may write each other's files.
  progress.checksum = inner.is_queue ? ledger_.checksum_of(task) : "";
  // A PRE script may have changed what the inner jobs read.
  const bool is_fresh = !progress.exits.empty() || (inner.is_queue && progress.retry > 0);
  const int group = ledger_.add_inner(task, std::move(inner), progress.least, is_fresh);
  scheduler_.release(task);
  progress.is_holding = false;
  check_inner(group, task);
}

void Coordinator::check_inner(int group, TaskId owner) {
  const TaskGroup& inner = scheduler_.group(group);
  if (!inner.is_over()) {
    return;
  }
  Progress& progress = active_.at(owner);
  // With no failure, jobs are skipped only because the run stops.
  progress.is_cut_short = !progress.inner_exit && inner.skipped > 0;
  progress.exits.push_back(progress.inner_exit.value_or(Exit{}));
  due_.push_back(owner);
}

Launch Coordinator::launch_of(TaskId task, Command command) {
  Progress& progress = active_.at(task);
  const auto& [id, node, grant] = progress.start;
  const HostParts& parts = run_.hardware.parts[run_.hardware.cluster.nodes[node].host];
  command.environment.push_back("KINPLACE_NODE=" + run_.machine.node(node).name);
  command.environment.push_back("KINPLACE_ID=" + ledger_.id_of(task));
  assigns_gpus_ = assigns_gpus_ || !grant.gpus.empty();
  if (assigns_gpus_) {
    command.environment.push_back(
        fmt::format("CUDA_VISIBLE_DEVICES={}", fmt::join(items_at(parts.gpus, grant.gpus), ",")));
  }
  const double limit = command.request.timeout > 0 ? command.request.timeout : run_.options.timeout;
  const std::optional<double> left = wall_time_.until_cutoff();
  progress.is_racing = left && (limit == 0 || *left < limit);
  return {.tag = task,
          .command = std::move(command),
          .log = log_of(task),
          .continues_log = progress.has_log,
          .timeout = progress.is_racing ? *left : limit,
          .cpus = parts.binds ? items_at(parts.cpus, grant.cores) : parts.cpus,
          .cores = grant.is_shared ? 1 : static_cast<int>(grant.cores.size()),
          .has_asked_for_cores = scheduler_.task(task).demand.cpus > 0};
}

void Coordinator::end_attempt(TaskId task) {
  Progress& progress = active_.at(task);
  const NodeId node = progress.start.node;
  const JobTraits traits = ledger_.source_of(task).traits(ledger_.job_of(task));
  const Exit last = progress.exits.empty() ? Exit{} : progress.exits.back();
  if (const std::optional<TaskId> owner = ledger_.scope_of(task).owner) {
    active_.at(*owner).seconds += progress.seconds;
  }
  const bool is_skipped = progress.exits.size() == 1 && last.has_status(traits.skip_status);
  if (!is_skipped && last.has_status(traits.abort_status)) {
    return abort_workflow(task, traits.status_after_abort);
  }
  const bool has_succeeded = last.is_success() || is_skipped;
  ledger_.record(task, node, has_succeeded ? JobEvent::succeeded : JobEvent::failed,
                 progress.seconds, progress.checksum);
  if (has_succeeded) {
    if (progress.is_holding && progress.has_log && !is_skipped) {
      wall_time_.learn(work_of(task, node), progress.seconds);
    }
    return finish(task, TaskState::succeeded);
  }
  const bool goes_on =
      !last.has_status(traits.no_retry_status) && has_retries_left(task) && may_begin(task, node);
  run_.options.on_warning(
      fmt::format("job {} on node {} {}{}", in_quotes(ledger_.id_of(task)),
                  abridged(run_.machine.node(node).name), describe_failure(last),
                  goes_on            ? "; trying again"
                  : progress.has_log ? "; its log is " + printable(log_of(task).native())
                                     : ""));
  if (!goes_on) {
    return finish(task, TaskState::failed);
  }
  progress = {.least = progress.least,
              .start = progress.start,
              .is_holding = progress.is_holding,
              .retry = progress.retry + 1,
              .has_log = progress.has_log};
  due_.push_back(task);
}

void Coordinator::abort_workflow(TaskId task, int status) {
  const Progress& progress = active_.at(task);
  // A success in the journal would let a resumed run go on past this job.
  ledger_.record(task, progress.start.node, status == 0 ? JobEvent::restarted : JobEvent::failed,
                 progress.seconds, progress.checksum);
  run_.options.on_warning(fmt::format("job {} aborts its DAG with the status {}, by ABORT-DAG-ON",
                                      in_quotes(ledger_.id_of(task)), status));
  const std::optional<TaskId> owner = ledger_.scope_of(task).owner;
  if (aborted_.emplace(scheduler_.group_of(task), status).second && owner) {
    active_.at(*owner).inner_exit = Exit{.code = status};
  }
  finish(task, status == 0 ? TaskState::succeeded : TaskState::failed);
}

void Coordinator::finish(TaskId task, TaskState state) {
  scheduler_.finish(task, state);
  const auto ended = active_.extract(task);
  const Scope& scope = ledger_.scope_of(task);
  const bool has_failed = state == TaskState::failed;
  // A failure counts once, where it began, and not if its whole workflow is to be tried again.
  if (has_failed && !ended.mapped().inner_exit &&
      !(scope.owner && has_retries_left(*scope.owner))) {
    ++failures_;
  }
  if (!scope.owner) {
    return;
  }
  std::optional<Exit>& outcome = active_.at(*scope.owner).inner_exit;
  const bool is_final = scheduler_.task(task).precedence.is_final;
  if (has_failed && (is_final || !outcome)) {
    // DAGMan passes on the status of a queue's first failure, and exits with 1 for a SUBDAG's.
    outcome = scope.workflow.is_queue ? ended.mapped().exits.back() : Exit{.code = 1};
  } else if (is_final && state == TaskState::skipped) {
    outcome.reset();
  } else if (is_final && report_.stop == JobsReport::Stop::none) {
    outcome = Exit{};
  }
  check_inner(scheduler_.group_of(task), *scope.owner);
}

bool Coordinator::may_begin(TaskId task, NodeId node) {
  bool is_final = false;
  for (std::optional<TaskId> at = task; at && !is_final; at = ledger_.scope_of(*at).owner) {
    is_final = scheduler_.task(*at).precedence.is_final;
    if (!is_final && aborted_.contains(scheduler_.group_of(*at))) {
      return false;
    }
  }
  const int most = run_.options.max_failures;
  if (!is_final && most > 0 && std::max(failures_, ledger_.counts().failed) >= most) {
    report_.stop = JobsReport::Stop::failures;
    return false;
  }
  // A final job may clean up, so it is left to the run that resumes the others.
  if (!wall_time_.allows(work_of(task, node)) ||
      (is_final && report_.stop == JobsReport::Stop::wall_time)) {
    report_.stop = JobsReport::Stop::wall_time;
    return false;
  }
  return true;
}

bool Coordinator::has_retries_left(TaskId task) const {
  const JobTraits traits = ledger_.source_of(task).traits(ledger_.job_of(task));
  return active_.at(task).retry < traits.retries.value_or(run_.options.retries);
}

WallTime::Work Coordinator::work_of(TaskId task, NodeId node) const {
  return {scheduler_.task(task).weight / run_.hardware.cluster.nodes[node].speed,
          has_equal_weights_ ? std::optional(scheduler_.critical_path(task)) : std::nullopt};
}

std::filesystem::path Coordinator::log_of(TaskId task) const {
  return job_log(run_.options, ledger_.id_of(task), task);
}

}  // namespace kinplace::app
