// Reads the submit commands of HTCondor's file transfer.
#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/workflows/dagman.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

std::string_view without_quotes(std::string_view text) {
  const bool is_quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::string local_file(std::string_view name) {
  if (name.find("://") != std::string_view::npos) {
    throw InputError(fmt::format(
        "the transfer of {} is not supported; copy it in a PRE or POST script", in_quotes(name)));
  }
  return std::string(trimmed(name));
}

std::vector<std::string> listed_files(std::string_view list) {
  std::vector<std::string> files;
  for (const std::string_view name : split(without_quotes(list), ",")) {
    files.push_back(local_file(name));
  }
  std::erase(files, "");
  return files;
}

/// Reads "name = new name; ...", in which a backslash escapes an equals sign or a semicolon.
void read_remaps(std::string_view list, Transfers& transfers) {
  const std::string text = std::string(without_quotes(list)) + ";";
  std::vector<std::string> sides(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '=') {
      sides.emplace_back();
    } else if (text[at] != ';') {
      at += text[at] == '\\' && at + 2 < text.size() ? 1 : 0;
      sides.back() += text[at];
    } else if (sides.size() == 2 && !trimmed(sides[0]).empty() && !trimmed(sides[1]).empty()) {
      transfers.old_names.push_back(local_file(sides[0]));
      transfers.new_names.push_back(local_file(sides[1]));
      sides.assign(1, "");
    } else if (sides.size() > 1 || !trimmed(sides[0]).empty()) {
      throw InputError(
          fmt::format("the remaps {} are no list such as \"a = out/a; b = c\"", abridged(list)));
    }
  }
}

/// Tells whether the job could not do its work in its own folder.
bool needs_scratch(const Transfers& transfers, const std::string& program) {
  const auto is_elsewhere = [](std::string_view file) {
    return file.find('/', file.starts_with("./") ? 2 : 0) != std::string_view::npos;
  };
  return !transfers.old_names.empty() || std::ranges::any_of(transfers.inputs, is_elsewhere) ||
         (transfers.copies_program && ::access(program.c_str(), R_OK) == 0 &&
          ::access(program.c_str(), X_OK) != 0);
}

}  // namespace

std::optional<Transfers> read_transfers(const SubmitMacros& macros, const Command& command) {
  const auto word = [&macros](std::string_view spellings) {
    return lower_case(command_value(macros, spellings));
  };
  const std::string mode = word("should_transfer_files shouldtransferfiles");
  if (is_among(mode, "no false") || is_among(word("universe jobuniverse"), "local scheduler")) {
    return std::nullopt;
  }
  const std::string outputs = command_value(macros, "transfer_output_files transferoutputfiles");
  const std::string& program = command.arguments[0];
  // An installed program may find its libraries by its own path, so it stays where it is.
  const bool is_installed =
      word("executable").starts_with('/') && ::access(program.c_str(), X_OK) == 0;
  Transfers transfers{
      .inputs = listed_files(command_value(macros, "transfer_input_files transferinputfiles")),
      .outputs = listed_files(outputs),
      .lists_outputs = !outputs.empty(),
      .copies_program = !command.is_shell_line && !is_installed &&
                        !is_among(word("transfer_executable transferexecutable"), "false no f"),
      .keeps_paths = is_among(word("preserve_relative_paths preserverelativepaths"), "true yes t"),
      .only_on_success = word("when_to_transfer_output whentotransferoutput") == "on_success"};
  read_remaps(command_value(macros, "transfer_output_remaps transferoutputremaps"), transfers);
  if (!is_among(mode, "yes true") && !needs_scratch(transfers, program)) {
    return std::nullopt;
  }
  if (!command.input.empty() && command.input != "/dev/null" &&
      std::ranges::count(transfers.inputs, command.input) == 0) {
    transfers.inputs.push_back(command.input);
  }
  return transfers;
}

}  // namespace kinplace::app
