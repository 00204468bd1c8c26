#include <string_view>
#include <utility>

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/library.hpp"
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

}  // namespace

std::string shell_line(const JobSource& source, const Attempt& attempt, std::string_view shell) {
  std::string line;
  try {
    for (std::vector<Exit> before; auto command = source.command(attempt, before);
         before.emplace_back()) {
      command->arguments[0] = command->is_shell_line ? shell : command->arguments[0];
      line.append(line.empty() ? "" : " && ").append(shell_command(*command));
    }
  } catch (const InputError&) {
    line += line.empty() ? "" : " ";
    line += "# its submit file is read when the job starts";
  }
  return line;
}

std::string job_checksum(const JobSource& source, EntityIndex job) {
  const std::string line = shell_line(source, {.job = job});
  boost::crc_32_type crc;
  crc.process_bytes(line.data(), line.size());
  return fmt::format("{:08x}", crc.checksum());
}

}  // namespace kinplace::app
