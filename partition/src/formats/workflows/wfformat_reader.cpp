#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/entity_names.hpp"
#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/link_lines.hpp"
#include "formats/workflows/wfformat_tasks.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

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
  /// The first task whose field is empty or a duplicate. If there is one, the index is unusable.
  const WorkflowTask* first_fault = nullptr;
};

/// A workflow's tasks, keyed by id from WfFormat 1.5 and by name before. Some tools swap the two.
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
    for (const WorkflowTask& run : executed) {
      const EntityIndex task = find(run.id.empty() ? run.name : run.id);
      if (task == not_found && !options.literal) {
        refuse_line(file_name_, run.line,
                    fmt::format("the specification has no task {}; correct the id, or give "
                                "--literal to ignore this run",
                                in_quotes(run.id)));
      }
      if (task != not_found && run.run_time) {
        // If a task ran several times, its run times add up.
        tasks_[task].run_time = tasks_[task].run_time.value_or(0) + *run.run_time;
      }
    }
  }

  [[nodiscard]] Hierarchy hierarchy(const ReadOptions& options) const {
    HierarchyDraft draft;
    set_weights(draft, options);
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
    const EntityIndex task = index_.names.find_in_any_form(key);
    return task != not_found || other_index_.first_fault != nullptr
               ? task
               : other_index_.names.find_in_any_form(key);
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

  void set_weights(HierarchyDraft& draft, const ReadOptions& options) const {
    const bool has_times =
        std::ranges::any_of(tasks_, [](auto& task) { return task.run_time.has_value(); });
    const bool has_load =
        std::ranges::any_of(tasks_, [](auto& task) { return task.run_time > 0.0; });
    draft.weights.assign(tasks_.size(), 1);
    for (EntityIndex task = 0; has_times && task < std::ssize(tasks_); ++task) {
      draft.weights[task] = tasks_[task].run_time.value_or(0);
      if (!has_load || !tasks_[task].run_time) {
        draft.leave_out_weight(task, has_load ? 0 : 1);
      }
    }
    if (const auto idle = std::ranges::count(draft.weights, 0.0); idle > 0 || !has_load) {
      warn(options,
           has_load ? fmt::format("{}: {} of the tasks have no run time above 0, and add no load",
                                  file_name_, idle)
                    : file_name_ + ": no task has a run time above 0, so plans count the tasks");
    }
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
      parse_workflow_tasks(read_whole_text(std::move(file), TextUnit::word), file_name);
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
