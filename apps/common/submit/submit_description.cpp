#include "common/submit/submit_description.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/library.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// The most bytes that submit macros may expand to. Linux allows no more for a command line.
constexpr std::size_t max_macro_size = std::size_t{2} << 20;
/// The most macro substitutions in one value of a submit file.
constexpr int max_macro_uses = 10'000;

/// Built-in macros that only HTCondor can supply. Any other unset macro expands to nothing.
constexpr std::string_view pool_macros =
    "opsysver opsysandver opsysmajorver spool dagmanjobid dagman_log";

/// Removes the next statement from `text`, and returns it with its continued lines joined.
std::string take_statement(std::string_view& text) {
  std::string statement;
  for (bool goes_on = true; (goes_on || statement.empty()) && !text.empty();) {
    const std::string_view line = trimmed(take_line(text));
    if (!line.starts_with('#')) {
      goes_on = line.ends_with('\\');
      statement += line.substr(0, line.size() - (goes_on ? 1 : 0));
    }
  }
  return statement;
}

/// One use of a macro, $FUNCTION(name:fallback), where all but the name may be empty.
struct MacroUse {
  std::size_t start = 0;
  std::size_t length = 0;
  std::string function{};
  std::string name{};
  std::string fallback{};
};

/// Returns the last macro use that starts before `end`. Going backwards expands inner uses first.
std::optional<MacroUse> last_use(std::string_view text, std::size_t end) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abdfnpquwx";
  // Stop at the last ')', so that every search below finds a character.
  if (text.find(')', end) == std::string_view::npos) {
    end = text.rfind(')') + 1;
  }
  while (end > 0 && (end = text.rfind('$', end - 1)) != std::string_view::npos) {
    const std::size_t open = text.find_first_not_of(letters, end + 1);
    if (text[open] != '(') {
      continue;
    }
    const std::string_view function = text.substr(end + 1, open - end - 1);
    const bool is_late = end > 0 && text[end - 1] == '$';
    const char after_name = text[text.find_first_of(":) \t/|'\"(<", open + 1)];
    // A shell's command substitution, such as $(seq 3), is not a macro.
    if (is_late || !function.empty() || after_name == ':' || after_name == ')') {
      const std::size_t close = text.find(')', open);
      const std::string_view inside = text.substr(open + 1, close - open - 1);
      const std::string_view name = inside.substr(0, inside.find(':'));
      return MacroUse{end, close + 1 - end, is_late ? "$" : std::string(function),
                      std::string(name),
                      std::string(inside.substr(std::min(name.size() + 1, inside.size())))};
    }
  }
  return std::nullopt;
}

/// Throws InputError if expanding `text` has taken too many steps or made `result` too long.
void require_end(int count, std::string_view result, std::string_view text) {
  if (count == max_macro_uses || result.size() > max_macro_size) {
    throw InputError(fmt::format("the macros in {} never end, or make over {}", in_quotes(text),
                                 in_bytes(max_macro_size)));
  }
}

constexpr std::string_view time_limit_commands =
    "allowed_execute_duration allowedexecuteduration allowed_job_duration allowedjobduration";

/// Parses a size in MiB, or with a unit. To HTCondor all units are powers of 1024, also GB.
std::optional<std::int64_t> parse_submit_memory(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lower_case(trimmed(text.substr(digits)));
  if (!unit.empty() && !is_among(unit, "k kb kib m mb mib g gb gib t tb tib")) {
    return std::nullopt;
  }
  return parse_memory(fmt::format("{}{}", text.substr(0, digits), unit.empty() ? 'm' : unit[0]));
}

}  // namespace

std::string submit_name(std::string_view name) {
  return name.starts_with('+') ? "my." + lower_case(name.substr(1)) : lower_case(name);
}

SubmitDescription parse_submit_description(std::string_view text) {
  SubmitDescription description;
  while (!text.empty()) {
    const std::string statement = take_statement(text);
    std::string_view rest = statement;
    const std::size_t equals = rest.find('=');
    const std::string_view name = trimmed(rest.substr(0, equals));
    if (equals != std::string_view::npos && split_words(name).size() == 1 && !name.ends_with('@')) {
      if (description.queues.empty()) {
        description.assignments.push_back(
            {submit_name(name), std::string(trimmed(rest.substr(equals + 1)))});
      }
    } else if (lower_case(take_word(rest)) == "queue") {
      description.queues.emplace_back(trimmed(rest));
    } else if (description.other_line.empty()) {
      description.other_line = statement;
    }
  }
  return description;
}

void SubmitMacros::set(const SubmitAssignment& assignment) {
  std::string text = assignment.value;
  std::string& value = values_[assignment.name];
  std::size_t end = text.size();
  for (int count = 0; const auto use = last_use(text, end); ++count) {
    end = use->start;
    if (use->function.empty() && submit_name(use->name) == assignment.name) {
      text.replace(use->start, use->length, value.empty() ? use->fallback : value);
    }
    require_end(count, text, assignment.value);
  }
  value = std::move(text);
}

std::string SubmitMacros::expand(std::string_view text) const {
  std::string result(text);
  std::size_t end = result.size();
  for (int count = 0; const auto use = last_use(result, end); ++count) {
    require_end(count, result, text);
    std::string value;
    end = use->start;
    if (use->function == "ENV") {
      const char* variable = std::getenv(use->name.c_str());
      value = variable != nullptr ? variable : use->fallback;
    } else if (!use->function.empty()) {
      throw InputError(fmt::format("${}() is not supported", abridged(use->function)));
    } else if (submit_name(use->name) == "dollar") {
      value = "$";
    } else {
      const auto found = values_.find(submit_name(use->name));
      if (found == values_.end() && is_among(submit_name(use->name), pool_macros)) {
        throw InputError(fmt::format(
            "$({}) is not supported, since only HTCondor knows it; write its value", use->name));
      }
      value = found == values_.end() || found->second.empty() ? use->fallback : found->second;
      end += value.size();
    }
    result.replace(use->start, use->length, value);
  }
  return result;
}

JobRequest SubmitMacros::request(std::set<std::string>* unread) const {
  const auto amount = [&](std::string_view spellings, auto parse, std::int64_t if_unread = 0) {
    for (const std::string_view name : split_words(spellings)) {
      const auto found = values_.find(std::string(name));
      if (found == values_.end()) {
        continue;
      }
      // Only a pool can fill in $$(attribute).
      const std::string text =
          found->second.find("$$") == std::string::npos ? value(found->first) : found->second;
      const std::optional<std::int64_t> parsed = text.empty() ? 0 : parse(text);
      if (!parsed && unread != nullptr) {
        unread->emplace(name);
      }
      return parsed.value_or(if_unread);
    }
    return std::int64_t{0};
  };
  const auto count = [&](std::string_view spellings, int if_unread) {
    return static_cast<int>(std::min<std::int64_t>(amount(spellings, parse_whole_number, if_unread),
                                                   max_requested_count));
  };
  return {{count("my.requestcpus request_cpus requestcpus", 0),
           amount("my.requestmemory request_memory requestmemory", parse_submit_memory),
           count("my.requestgpus request_gpus requestgpus", 1)},
          static_cast<double>(amount(time_limit_commands, parse_whole_number))};
}

std::string SubmitMacros::value(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string() : std::string(trimmed(expand(found->second)));
}

}  // namespace kinplace::app
