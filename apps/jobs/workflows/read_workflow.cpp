#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>

#include "jobs/workflows/dagman.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/inputs.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::app {
namespace {

class ShellJobs final : public JobSource {
 public:
  explicit ShellJobs(std::vector<std::string> lines, std::vector<JobRequest> requests = {})
      : lines_(std::move(lines)), requests_(std::move(requests)) {}

  [[nodiscard]] JobTraits traits(EntityIndex job) const override {
    return {.request = requests_.empty() ? JobRequest{} : requests_[job]};
  }

  [[nodiscard]] std::optional<Step> step(const Attempt& attempt,
                                         std::span<const Exit> before) const override {
    if (!before.empty() || lines_[attempt.job].empty()) {
      return std::nullopt;
    }
    Command command = shell_line_command(lines_[attempt.job]);
    command.request = traits(attempt.job).request;
    return command;
  }

 private:
  std::vector<std::string> lines_;
  std::vector<JobRequest> requests_;
};

/// Tells whether a line only changes the state of its shell, as a script's does for later lines.
bool only_prepares(std::string_view line) {
  if (line.find_first_of(";&|<>") != std::string_view::npos) {
    return false;
  }
  const std::string_view first = take_word(line);
  return is_among(first, "cd pushd export unset set ulimit umask module ml") ||
         (first == "conda" && take_word(line) == "activate") ||
         (trimmed(line).empty() && first.find('=') < first.find('/'));
}

}  // namespace

Workflow read_workflow(const std::filesystem::path& path, const ReadOptions& options) {
  auto [file, format] = open_hierarchy(path, options);
  const std::string name = file.name();
  if (format.name == "dagman") {
    return read_dag_jobs(std::move(file), options);
  }
  if (format.name != "csv") {
    throw InputError(
        fmt::format("{}: a {} file has no commands to run; convert it to CSV, and add a column "
                    "named command, or give --commands for a command on each line",
                    name, format.title));
  }
  CommandTable table = read_commands_csv(std::move(file), options, true);
  if (std::ranges::all_of(table.commands, &std::string::empty)) {
    throw InputError(name + ": the command column is empty; give each job a shell line");
  }
  return {table.hierarchy,
          std::make_shared<ShellJobs>(std::move(table.commands), std::move(table.requests))};
}

Workflow read_command_list(const std::filesystem::path& path, const ReadOptions& options) {
  InputFile file(path, options);
  const std::string name = file.name();
  const std::string text = read_whole_bytes(std::move(file));
  HierarchyBuilder builder;
  std::vector<std::string> lines;
  std::string_view rest = text;
  for (std::int64_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    if (line.find('\0') != std::string_view::npos) {
      refuse_line(name, number, "the line has a NUL byte; give --encoding if the file is UTF-16");
    }
    if (line.ends_with('\\') && !options.literal) {
      refuse_line(name, number,
                  "the line ends in a backslash, so its command may go on below; join the lines, "
                  "or give --literal to run each alone");
    }
    if (only_prepares(line) && !options.literal) {
      refuse_line(name, number,
                  "each line runs in a shell of its own, so this one would not affect the others; "
                  "put it and && before each command that needs it, or give --literal");
    }
    builder.add_entity(std::to_string(number));
    lines.emplace_back(line);
  }
  if (lines.empty()) {
    throw InputError(name + ": the file has no commands; write one on each line");
  }
  return {.hierarchy = builder.build(),
          .source = std::make_shared<ShellJobs>(std::move(lines)),
          .is_list = true};
}

}  // namespace kinplace::app
