#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/workflows/dagman.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/inputs.hpp"

namespace kinplace::app {
namespace {

class ShellJobs final : public JobSource {
 public:
  explicit ShellJobs(std::vector<std::string> lines) : lines_(std::move(lines)) {}

  [[nodiscard]] std::optional<Command> command(const Attempt& attempt,
                                               std::span<const Exit> before) const override {
    if (!before.empty() || lines_[attempt.job].empty()) {
      return std::nullopt;
    }
    return shell_line_command(lines_[attempt.job]);
  }

 private:
  std::vector<std::string> lines_;
};

}  // namespace

Workflow read_workflow(const std::filesystem::path& path, const ReadOptions& options) {
  auto [file, format] = open_hierarchy(path, options);
  const std::string name = file.name();
  if (format.name == "dagman") {
    return read_dag_jobs(std::move(file), options);
  }
  if (format.name != "csv") {
    throw InputError(fmt::format(
        "{}: a {} file has no commands to run; convert it to CSV, and add a column named command",
        name, format.title));
  }
  CommandTable table = read_commands_csv(std::move(file), options, true);
  if (std::ranges::all_of(table.commands, &std::string::empty)) {
    throw InputError(name + ": the command column is empty; give each job a shell line");
  }
  return {table.hierarchy, std::make_shared<ShellJobs>(std::move(table.commands))};
}

}  // namespace kinplace::app
