#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/unused.hpp"

namespace kinplace::detail {

struct WorkflowTask {
  std::int64_t line = 0;
  std::string id{};
  std::string name{};
  std::vector<std::string> parents{};
  std::vector<std::string> children{};
  std::optional<double> run_time{};
};

/// The lists of tasks in a WfFormat document, before they are checked or merged.
struct WorkflowTasks {
  /// The list workflow.tasks, up to version 1.4. The oldest versions call it workflow.jobs.
  std::vector<WorkflowTask> plain{};
  /// The lists workflow.specification.tasks and workflow.execution.tasks, from version 1.5.
  std::vector<WorkflowTask> specified{};
  std::vector<WorkflowTask> executed{};
  Unused unused{};
};

/// Parses the tasks. Throws InputError for broken JSON or a field of the wrong type.
[[nodiscard]] WorkflowTasks parse_workflow_tasks(std::string_view text, std::string_view file_name);

}  // namespace kinplace::detail
