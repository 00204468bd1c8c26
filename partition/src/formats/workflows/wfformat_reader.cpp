#include "formats/workflows/wfformat_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/entity_names.hpp"
#include "formats/link_lines.hpp"
#include "formats/text/limit_checks.hpp"
#include "formats/text/whole_text.hpp"
#include "formats/warnings.hpp"
#include "formats/workflows/wfformat_tasks.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

using Field = std::string WorkflowTask::*;

/// Finds tasks by one of their fields.
struct TaskIndex {
  TaskIndex(const std::vector<WorkflowTask>& tasks, Field by) : field(by) {
    for (const WorkflowTask& task : tasks) {
      if ((task.*field).empty() || !names.add(task.*field)) {
        first_fault = &task;
        return;
      }
    }
  }

  Field field;
  EntityNames names;
  /// The first task whose field is empty or that of another. With one, the index is of no use.
  const WorkflowTask* first_fault = nullptr;
};

/// Tasks go by id from version 1.5, and by name before. Some tools write the other one.
class Workflow {
 public:
  Workflow(std::vector<WorkflowTask> tasks, bool goes_by_id, std::string file_name)
      : tasks_(std::move(tasks)),
        file_name_(std::move(file_name)),
        index_(tasks_, goes_by_id ? &WorkflowTask::id : &WorkflowTask::name),
        other_index_(tasks_, goes_by_id ? &WorkflowTask::name : &WorkflowTask::id) {
    if (index_.first_fault != nullptr && other_index_.first_fault != nullptr) {
      refuse_line(file_name_, index_.first_fault->line,
                  fmt::format("this task's {} is {}; each task needs one of its own",
                              goes_by_id ? "id" : "name", in_quotes(name(*index_.first_fault))));
    }
    if (index_.first_fault != nullptr) {
      std::swap(index_, other_index_);
    }
  }

  void add_run_times(const std::vector<WorkflowTask>& executed, const ReadOptions& options) {
    std::vector<const WorkflowTask*> strays;
    for (const WorkflowTask& run : executed) {
      const EntityIndex task = find(run.id.empty() ? run.name : run.id);
      if (task == not_found) {
        strays.push_back(&run);
      } else if (run.run_time) {
        // A task that ran twice took both times.
        tasks_[task].run_time = tasks_[task].run_time.value_or(0) + *run.run_time;
      }
    }
    if (!strays.empty()) {
      warn(options, fmt::format("{}ignoring the run of {}{}, which the specification lacks",
                                locate(file_name_, strays[0]->line), in_quotes(strays[0]->id),
                                and_more(std::ssize(strays))));
    }
  }

  [[nodiscard]] Hierarchy hierarchy(const ReadOptions& options) const {
    HierarchyDraft draft;
    draft.weights = weights(options);
    LinkLines links;
    links.add_file(file_name_);
    for (EntityIndex task = 0; task < std::ssize(tasks_); ++task) {
      require_short_id(name(tasks_[task]), file_name_, tasks_[task].line);
      draft.names.push_back(name(tasks_[task]));
      links.add(relatives(task, tasks_[task].parents, "parent"), {&task, 1}, tasks_[task].line);
      links.add({&task, 1}, relatives(task, tasks_[task].children, "child"), tasks_[task].line);
    }
    return std::move(links).assemble_with(std::move(draft));
  }

  void note_other_names(Unused& unused) const {
    for (const WorkflowTask& task : tasks_) {
      if (!(task.*other_index_.field).empty() && task.id != task.name) {
        unused.add("task fields", other_index_.field == &WorkflowTask::id ? "id" : "name");
      }
    }
  }

 private:
  [[nodiscard]] const std::string& name(const WorkflowTask& task) const {
    return task.*index_.field;
  }

  [[nodiscard]] EntityIndex find(std::string_view key) const {
    const EntityIndex task = index_.names.find(key);
    return task != not_found || other_index_.first_fault != nullptr ? task
                                                                    : other_index_.names.find(key);
  }

  [[nodiscard]] std::vector<EntityIndex> relatives(EntityIndex task,
                                                   const std::vector<std::string>& keys,
                                                   std::string_view role) const {
    std::vector<EntityIndex> found;
    for (const std::string& key : keys) {
      found.push_back(find(key));
      if (found.back() == not_found || found.back() == task) {
        refuse_line(file_name_, tasks_[task].line,
                    fmt::format("the {} {} of {} is {}; correct or remove it", role, in_quotes(key),
                                in_quotes(name(tasks_[task])),
                                found.back() == task ? "that task itself, which is a cycle"
                                                     : "no task of this workflow"));
      }
    }
    return found;
  }

  [[nodiscard]] std::vector<double> weights(const ReadOptions& options) const {
    std::vector<double> weights(tasks_.size(), 1);
    if (std::ranges::none_of(tasks_, [](const auto& task) { return task.run_time > 0.0; })) {
      warn(options, file_name_ + ": no task has a run time above 0, so each counts as 1");
      return weights;
    }
    std::ranges::transform(tasks_, weights.begin(),
                           [](const WorkflowTask& task) { return task.run_time.value_or(1); });
    warn(options, describe(std::nullopt, "no run time, so it counts as 1 second"));
    warn(options, describe(0.0, "a run time of 0, so it adds no load"));
    return weights;
  }

  /// A warning about the tasks that have this run time, if any do.
  [[nodiscard]] std::optional<std::string> describe(std::optional<double> run_time,
                                                    std::string_view what) const {
    const auto first = std::ranges::find(tasks_, run_time, &WorkflowTask::run_time);
    if (first == tasks_.end()) {
      return std::nullopt;
    }
    return fmt::format("{}{}{} has {}", locate(file_name_, first->line), in_quotes(name(*first)),
                       and_more(std::ranges::count(tasks_, run_time, &WorkflowTask::run_time)),
                       what);
  }

  std::vector<WorkflowTask> tasks_;
  std::string file_name_;
  TaskIndex index_;
  TaskIndex other_index_;
};

}  // namespace

Hierarchy read_wfformat(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  WorkflowTasks found =
      parse_workflow_tasks(read_whole_text(std::move(file), options, TextUnit::word), file_name);
  const bool goes_by_id = !found.specified.empty();
  if (!goes_by_id && found.plain.empty()) {
    throw InputError(file_name +
                     ": the JSON has no tasks under workflow.specification.tasks (WfFormat 1.5) or "
                     "workflow.tasks (1.4); save other hierarchies as CSV");
  }
  Workflow workflow(std::move(goes_by_id ? found.specified : found.plain), goes_by_id, file_name);
  workflow.add_run_times(found.executed, options);
  Hierarchy hierarchy = workflow.hierarchy(options);
  workflow.note_other_names(found.unused);
  found.unused.report(file_name, options);
  return hierarchy;
}

}  // namespace kinplace::detail
