#include <string_view>
#include <utility>

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "common/jobs/job_graph.hpp"
#include "jobs/workflows/workflow.hpp"

namespace kinplace::app {
namespace {

std::string shell_word(std::string_view word) {
  if (!word.empty() && word.find_first_not_of(plain_in_shell) == std::string_view::npos) {
    return std::string(word);
  }
  std::string text = "'";
  for (const char letter : word) {
    text += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return text + "'";
}

std::string shell_command(const Command& command) {
  std::string line;
  const auto add = [&line](std::string_view before, std::string_view word) {
    line.append(line.empty() ? "" : " ").append(before).append(shell_word(word));
  };
  for (const std::string& variable : command.environment) {
    add(line.empty() ? "env " : "", variable);
  }
  for (const std::string& argument : command.arguments) {
    add("", argument);
  }
  for (const auto& [mark, file] :
       {std::pair{"<", &command.input}, {">", &command.output}, {"2>", &command.error}}) {
    if (!file->empty()) {
      add(mark, *file);
    }
  }
  return command.folder.empty() ? line : "(cd " + shell_word(command.folder) + " && " + line + ")";
}

std::string describe_transfers(const Transfers& files) {
  return fmt::format(" <{}> <{}> <{}> <{}> {}", fmt::join(files.inputs, ","),
                     fmt::join(files.outputs, ","), fmt::join(files.old_names, ","),
                     fmt::join(files.new_names, ","), files.keeps_paths);
}

/// Writes the steps of successful attempts as one line.
struct LineWriter {
  std::string_view shell;
  bool shows_transfers = false;
  std::string line{};

  // NOLINTNEXTLINE(misc-no-recursion): the nesting of workflows is limited.
  void add_job(const JobSource& source, const Attempt& attempt) {
    try {
      for (std::vector<Exit> before; auto step = source.step(attempt, before);
           before.emplace_back()) {
        if (Command* command = std::get_if<Command>(&*step)) {
          add_command(*command);
        } else {
          add_inner(std::get<Workflow>(*step), attempt);
        }
      }
    } catch (const InputError&) {
      line += line.empty() ? "" : " ";
      line += "# its submit file is read when the job starts";
    }
  }

  void add_command(Command& command) {
    command.arguments[0] = command.is_shell_line ? shell : command.arguments[0];
    line.append(line.empty() ? "" : " && ").append(shell_command(command));
    line += shows_transfers && command.transfers ? describe_transfers(*command.transfers) : "";
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  void add_inner(const Workflow& inner, const Attempt& attempt) {
    std::vector<EntityIndex> jobs = JobGraph(inner.hierarchy).parents_first();
    if (inner.is_queue) {
      jobs = {jobs.front(), jobs.back()};  // They differ only in their numbers.
    }
    for (const EntityIndex job : jobs) {
      add_job(*inner.source, {.job = job, .time = attempt.time});
    }
  }
};

}  // namespace

std::string shell_line(const JobSource& source, const Attempt& attempt, std::string_view shell) {
  LineWriter writer{shell};
  writer.add_job(source, attempt);
  return std::move(writer.line);
}

std::string job_checksum(const JobSource& source, EntityIndex job, std::string_view folder) {
  LineWriter writer{"/bin/sh", !folder.empty(), folder.empty() ? "" : "cd " + shell_word(folder)};
  writer.add_job(source, {.job = job});
  boost::crc_32_type crc;
  crc.process_bytes(writer.line.data(), writer.line.size());
  return fmt::format("{:08x}", crc.checksum());
}

}  // namespace kinplace::app
