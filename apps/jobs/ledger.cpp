#include "jobs/ledger.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/messages.hpp"

namespace kinplace::app {

Ledger::Ledger(const JobRun& run) : run_(run), folder_(folder_for_checksums(run.options)) {
  open_journal();
  const Hierarchy& hierarchy = run.workflow.hierarchy;
  if (run.workflow.is_list) {
    for (JournalEntry& entry : history_.moves_in(run.workflow, folder_)) {
      add_entry(std::move(entry), true);
    }
  }
  Successes successes = history_.successes_in(hierarchy, run.options);
  const Scope& scope = scopes_.emplace_back(
      Scope{run.workflow, "", {}, drop_outdated(successes, run.workflow, 0, run.options)});
  const Plan plan =
      plan_around(successes, hierarchy, run.machine, run.hardware.host_names, run.plan);
  Eligibility eligibility = find_eligibility(hierarchy, run.machine, plan);
  std::vector<Task> tasks;
  std::vector<std::string_view> outdated;
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    const JobTraits traits = run.workflow.source->traits(job);
    tasks.push_back({hierarchy.weight(job), run.demands[job], traits.precedence, plan.node_of[job],
                     eligibility.set_of[job], traits.is_done || successes[job] != nullptr});
    outdated.insert(outdated.end(), scope.resumption.is_outdated[job] ? 1 : 0, hierarchy.name(job));
  }
  warn_of_entries(run.options, outdated,
                  "runs again, since its command or folder has changed or an ancestor is newer; "
                  "--keep-finished would keep it");
  scheduler_.emplace(run.hardware.cluster, std::move(eligibility.node_sets));
  scheduler_->add(JobGraph(hierarchy), tasks);
  resumed_ = scheduler_->group(0).succeeded;
}

void Ledger::open_journal() {
  const JobOptions& options = run_.options;
  Journal earlier;
  std::error_code error;
  if (options.journal && !options.dry_run) {
    earlier = journal_.emplace(*options.journal).take_earlier();
    if (!journal_->lock_warning().empty()) {
      options.on_warning(journal_->lock_warning());
    }
  } else if (options.journal && std::filesystem::exists(*options.journal, error)) {
    earlier = read_journal(InputFile(*options.journal));
  }
  for (JournalEntry& entry : earlier.entries) {
    history_.add(std::move(entry));
  }
}

std::string Ledger::id_of(TaskId task) const {
  const Scope& scope = scope_of(task);
  return std::string(scope.prefix).append(scope.workflow.hierarchy.name(job_of(task)));
}

JobCounts Ledger::counts() const {
  const TaskGroup& jobs = scheduler_->group(0);
  return {jobs.succeeded, jobs.failed, jobs.skipped, resumed_};
}

int Ledger::add_inner(TaskId owner, Workflow inner, const Resources& least, bool is_fresh) {
  std::int64_t& start = scopes_[scheduler_->group_of(owner)].resumption.newest_above[job_of(owner)];
  Scope scope{std::move(inner), id_of(owner) + "+", owner};
  const Hierarchy& hierarchy = scope.workflow.hierarchy;
  Successes successes(hierarchy.entity_count());
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    successes[job] =
        history_.find(std::string(scope.prefix).append(hierarchy.name(job)), JobEvent::succeeded);
  }
  // If all inner jobs succeeded and their owner still failed, its POST script wants them again.
  const bool is_rejected = history_.find(id_of(owner), JobEvent::failed) != nullptr &&
                           std::ranges::count(successes, nullptr) == 0;
  start = is_fresh || is_rejected ? history_.size() : std::min(start, history_.size());
  scope.resumption = drop_outdated(successes, scope.workflow, start, run_.options);

  const Task outer = scheduler_->task(owner);
  const double weight =
      outer.weight / (run_.options.are_weights_seconds ? hierarchy.entity_count() : 1);
  std::vector<Task> tasks;
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    JobTraits traits = scope.workflow.source->traits(job);
    int& priority = traits.precedence.priority;
    priority = priority != 0 ? priority : outer.precedence.priority;
    tasks.push_back({weight, traits.request.resources.at_least(least), traits.precedence,
                     outer.planned, outer.node_set, traits.is_done || successes[job] != nullptr});
    if (!scheduler_->can_hold(outer.node_set, tasks.back().demand)) {
      throw InputError(fmt::format("{} asks for more than any host has that it may use",
                                   in_quotes(scope.prefix + std::string(hierarchy.name(job)))));
    }
  }
  scheduler_->add(JobGraph(hierarchy), tasks, owner);
  scopes_.push_back(std::move(scope));
  return static_cast<int>(scopes_.size()) - 1;
}

std::string Ledger::checksum_of(TaskId task) const {
  const bool is_needed = journal_ || scope_of(task).owner;
  return is_needed ? job_checksum(source_of(task), job_of(task), folder_) : "";
}

void Ledger::note_start(TaskId task, NodeId node) {
  if (scope_of(task).resumption.is_outdated[job_of(task)]) {
    record(task, node, JobEvent::restarted, 0);
  }
}

void Ledger::record(TaskId task, NodeId node, JobEvent event, double seconds,
                    std::string checksum) {
  // The retry of an inner workflow goes by the history, even with no journal.
  const bool is_remembered = scopes_.size() > 1;
  if (!journal_ && !is_remembered) {
    return;
  }
  const Node place = run_.machine.node(node);
  add_entry({id_of(task), event, place.name, run_.hardware.host_names[node], seconds,
             seconds * place.speed, checksum.empty() ? checksum_of(task) : std::move(checksum)},
            is_remembered);
}

void Ledger::add_entry(JournalEntry entry, bool is_remembered) {
  if (journal_) {
    journal_->add(entry);
  }
  if (is_remembered) {
    history_.add(std::move(entry));
  }
}

void Ledger::sync() {
  if (journal_) {
    journal_->sync();
  }
}

}  // namespace kinplace::app
