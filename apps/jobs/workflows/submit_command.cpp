#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/workflows/dagman.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// Unsupported submit commands, which change whether, how or how often a job runs, what counts as
/// success, or where its files go. Other unknown names are macros or only affect accounting.
constexpr std::string_view pool_commands =
    "checkpointexitcode concurrencylimits concurrencylimitsexpr containerimage crondayofmonth "
    "crondayofweek cronhour cronminute cronmonth deferraltime dockerimage gpusmaximumcapability "
    "gpusminimumcapability gpusminimummemory gpusminimumruntime gridresource hold isnoopjob "
    "jobmaxretries jobsuccessexitcode machinecount maxretries noopjob onexithold onexitremove "
    "outputdestination outputdirectory periodichold periodicremove postcmd precmd remoteinitialdir "
    "remoteiwd requiregpus requirements retryuntil singularityimage successcheckpointexitcode "
    "successexitcode useoauthservices";

/// Job attributes that would override supported commands if set with a leading + or "My.".
constexpr std::string_view command_attributes =
    "cmd args arguments env environment iwd in out err jobuniverse transferinput transferoutput "
    "transferoutputremaps";

/// Returns whether `value` only restates the default behaviour of the command `name`.
bool is_default(std::string_view name, std::string_view value) {
  const bool is_true_by_default = is_among(name, "requirements onexitremove");
  return value.empty() || lower_case(value) == (is_true_by_default ? "true" : "false");
}

/// Returns `name` without underscores or a leading "my.", to match HTCondor's other spellings.
std::string plain_command_name(std::string name) {
  name.erase(0, name.starts_with("my.") ? 3 : 0);
  std::erase(name, '_');
  return name;
}

bool is_quoted_list(std::string_view text) {
  return text.size() > 1 && text.starts_with('"') && text.ends_with('"');
}

/// Splits HTCondor's quoted syntax: single quotes group words, and a doubled quote is literal.
std::vector<std::string> split_quoted_list(std::string_view list) {
  const std::string_view text = list.substr(1, list.size() - 2);
  std::vector<std::string> words;
  bool is_in_word = false;
  bool is_in_quotes = false;
  bool has_lone_quote = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (!is_in_quotes && (letter == ' ' || letter == '\t')) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) {
      words.emplace_back();
    }
    if (text.substr(at, 2) == R"("")" || (is_in_quotes && text.substr(at, 2) == "''")) {
      words.back() += text[at++];
    } else if (letter == '\'') {
      is_in_quotes = !is_in_quotes;
    } else {
      has_lone_quote = has_lone_quote || letter == '"';
      words.back() += letter;
    }
  }
  if (is_in_quotes || has_lone_quote) {
    throw InputError(fmt::format("the quotes in {} do not match; write a quote twice to keep it",
                                 abridged(list)));
  }
  return words;
}

std::vector<std::string> split_arguments(std::string text) {
  if (is_quoted_list(text)) {
    return split_quoted_list(text);
  }
  for (auto at = text.find('"'); at != std::string::npos; at = text.find('"', at)) {
    if (at == 0 || text[at - 1] != '\\') {
      throw InputError(fmt::format(
          "the arguments {} have a bare double quote; put them all in double quotes, and single "
          "quotes around an argument with spaces",
          abridged(text)));
    }
    text.erase(at - 1, 1);
  }
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

std::vector<std::string> split_environment(std::string_view text) {
  std::vector<std::string> variables;
  if (is_quoted_list(text)) {
    variables = split_quoted_list(std::exchange(text, {}));
  }
  while (!(text = trimmed(text)).empty()) {
    variables.emplace_back(text.substr(0, text.find(';')));
    text.remove_prefix(std::min(variables.back().size() + 1, text.size()));
  }
  for (const std::string& variable : variables) {
    if (variable.find('=', 1) == std::string::npos) {
      throw InputError(fmt::format("{} in the environment is no NAME=value", in_quotes(variable)));
    }
  }
  return variables;
}

}  // namespace

std::string command_value(const SubmitMacros& macros, std::string_view spellings) {
  for (const std::string_view name : split_words(spellings)) {
    if (macros.all().contains(std::string(name))) {
      return macros.value(std::string(name));
    }
  }
  return "";
}

int queue_count(const SubmitDescription& description, const SubmitMacros& macros) {
  constexpr int most_processes = 1'000'000;
  if (description.queues.size() > 1) {
    throw InputError("DAGMan allows only one queue statement; make each a JOB");
  }
  const std::string text = description.queues.empty() ? "" : macros.expand(description.queues[0]);
  const std::int64_t count =
      trimmed(text).empty() ? 1 : parse_whole_number(trimmed(text)).value_or(0);
  if (count < 1 || count > most_processes) {
    throw InputError(fmt::format("{} is not supported; write queue and a count from 1 to {}",
                                 in_quotes("queue " + text), most_processes));
  }
  return static_cast<int>(count);
}

void require_plain_submit(const SubmitDescription& description, const SubmitMacros& macros) {
  if (!description.other_line.empty()) {
    throw InputError(fmt::format("the line {} is not supported; only `name = value` and queue are",
                                 in_quotes(description.other_line)));
  }
  const std::string universe = lower_case(command_value(macros, "universe jobuniverse"));
  if (!universe.empty() && !is_among(universe, "vanilla local scheduler")) {
    throw InputError(
        fmt::format("the universe {} is not supported; only vanilla, local and "
                    "scheduler are",
                    in_quotes(universe)));
  }
  for (const auto& macro : macros.all()) {
    const std::string& name = macro.first;
    const std::string plain = plain_command_name(name);
    const bool is_unsupported = is_among(plain, pool_commands) ||
                                (name.starts_with("my.") && is_among(plain, command_attributes));
    if (is_unsupported && !is_default(plain, macros.value(name))) {
      throw InputError(fmt::format(
          "the submit command {} is not supported; remove it{}", name,
          name == "requirements" ? ", and say where the job runs with constraints" : ""));
    }
  }
}

Command submit_command(const SubmitMacros& macros, const std::filesystem::path& folder) {
  const auto value = [&macros](std::string_view spellings) {
    return command_value(macros, spellings);
  };
  Command command;
  if (const std::string program = value("executable"); !program.empty()) {
    command.arguments = split_arguments(value("arguments2 arguments args"));
    command.arguments.insert(command.arguments.begin(), folder / program);
  } else if (const std::string line = value("shell"); !line.empty()) {
    command = shell_line_command(line);
  } else {
    throw InputError("there is no executable; add one");
  }
  command.environment = split_environment(value("environment2 environment env"));
  command.folder = folder / value("initialdir initial_dir iwd job_iwd");
  command.input = value("input stdin");
  command.output = value("output stdout");
  command.error = value("error stderr");
  command.transfers = read_transfers(macros, command);
  if (command.transfers) {
    command.output = command.transfers->remapped(command.output);
    command.error = command.transfers->remapped(command.error);
  }
  // Use one name for a shared file, since two descriptors would overwrite each other's lines.
  const auto place = [&](const std::string& file) {
    return (std::filesystem::path(command.folder) / file).lexically_normal();
  };
  command.error = place(command.error) == place(command.output) ? command.output : command.error;
  if (!command.input.empty() && command.input != "/dev/null" &&
      (place(command.input) == place(command.output) ||
       place(command.input) == place(command.error))) {
    throw InputError("its output would overwrite its input; name another file");
  }
  command.request = macros.request();
  return command;
}

}  // namespace kinplace::app
