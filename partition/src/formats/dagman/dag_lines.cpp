#include "partition/dag_lines.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

constexpr auto verbs = std::to_array<std::pair<std::string_view, DagVerb>>({
    {"job node data", DagVerb::job},
    {"parent weak", DagVerb::parent},
    {"subdag", DagVerb::subdag},
    {"final", DagVerb::final},
    {"provisioner", DagVerb::provisioner},
    {"service", DagVerb::service},
    {"submit_description", DagVerb::submit_description},
    {"splice", DagVerb::splice},
    {"include", DagVerb::include},
    {"connect", DagVerb::connect},
    {"pin_in", DagVerb::pin_in},
    {"pin_out", DagVerb::pin_out},
    {"vars script retry priority category maxjobs abort_dag_on pre_skip done config dot env "
     "node_status_file jobstate_log save_point_file set_job_attr reject tolerance",
     DagVerb::other},
});

bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//");
}

}  // namespace

DagLines::DagLines(std::string text, std::string file_name)
    : text_(std::move(text)), file_name_(std::move(file_name)) {}

std::string_view DagLines::next_line() {
  std::string_view rest = std::string_view(text_).substr(read_);
  const std::string_view line = take_line(rest);
  read_ = text_.size() - rest.size();
  ++line_;
  return trimmed(line);
}

bool DagLines::next() {
  command_.clear();
  command_read_ = 0;
  for (bool goes_on = true; (goes_on || command_.empty()) && has_line();) {
    const std::string_view line = next_line();
    if (!is_comment(line)) {
      command_line_ = command_.empty() ? line_ : command_line_;
      goes_on = line.ends_with('\\');
      command_ += line.substr(0, line.size() - (goes_on ? 1 : 0));
    }
  }
  keyword_ = word();
  return !command_.empty();
}

std::string DagLines::plain_keyword() const {
  std::string plain = lower_case(keyword_);
  std::ranges::replace(plain, '-', '_');
  return plain;
}

std::string_view DagLines::rest() const {
  return trimmed(std::string_view(command_).substr(command_read_));
}

DagVerb DagLines::verb() const {
  const std::string plain = plain_keyword();
  const auto* found =
      std::ranges::find_if(verbs, [&](const auto& verb) { return is_among(plain, verb.first); });
  return found == verbs.end() ? DagVerb::unknown : found->second;
}

std::string DagLines::word() {
  const std::string_view command = command_;
  std::string_view rest = command.substr(command_read_);
  const std::string_view word = take_word(rest);
  command_read_ = command.size() - rest.size();
  if (word.starts_with('"') || word.starts_with('\'')) {
    const std::size_t start = command_read_ - word.size() + 1;
    const std::size_t end = command.find(word.front(), start);
    if (end != std::string_view::npos) {
      command_read_ = end + 1;
      return std::string(command.substr(start, end - start));
    }
  }
  return std::string(word);
}

std::string DagLines::required_word(std::string_view what) {
  std::string next = word();
  if (next.empty()) {
    fail(fmt::format("this {} line ends where {} should be", abridged(keyword_), what));
  }
  return next;
}

void DagLines::require_end() {
  if (const std::string extra = word(); !extra.empty() && !is_comment(extra)) {
    fail(fmt::format("{} is a word too many for {}", in_quotes(extra), abridged(keyword_)));
  }
}

std::string DagLines::inline_description(std::string_view opening) {
  const std::string closing =
      opening.starts_with('{') ? "}" : fmt::format("@{}", opening.substr(2));
  std::string description;
  while (has_line()) {
    const std::string_view line = next_line();
    std::string_view rest = line;
    if (take_word(rest) == closing) {
      command_ = rest;
      command_read_ = 0;
      return description;
    }
    description.append(line).append("\n");
  }
  fail(fmt::format("the description that starts here is never closed by a line with {}",
                   in_quotes(closing)));
}

void DagLines::fail(std::string_view cause) const {
  refuse_line(file_name_, command_line_, cause);
}

bool opens_inline_description(std::string_view word) {
  return word.starts_with('{') || word.starts_with("@=");
}

bool starts_like_dag(std::string_view start) {
  // Several lines are checked, since one could be a table's title or its header "parent child".
  constexpr int enough = 6;
  DagLines lines(std::string(start), "");
  int commands = 0;
  for (; commands < enough && lines.next(); ++commands) {
    if (lines.verb() == DagVerb::unknown || lines.word().empty()) {
      return false;
    }
    if (opens_inline_description(lines.word())) {
      return true;
    }
  }
  return commands > 0;
}

}  // namespace kinplace::detail
