#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>

#include "common/library.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::app {
namespace {

/// The most jobs in a job array. Rank 0 keeps a few hundred bytes for each.
constexpr std::int64_t max_array_jobs = 10'000'000;

/// Splits a value into fields at its tabs, or at its spaces if it has no tab.
std::vector<std::string_view> fields_of(std::string_view value) {
  if (value.find('\t') == std::string_view::npos) {
    return split(value, " ");
  }
  std::vector<std::string_view> fields;
  for (std::size_t at = 0; at <= value.size(); at += fields.back().size() + 1) {
    fields.push_back(value.substr(at, value.find('\t', at) - at));
  }
  return fields;
}

/// Returns the N of a {N} at `at`, or 0. A shell's ${1} does not count, and neither does the
/// repetition in a regular expression such as [0-9]{2} or \d{2}.
std::size_t field_number(std::string_view word, std::size_t at) {
  const bool is_other_syntax =
      (at > 0 && (word[at - 1] == '$' || word[at - 1] == ']')) ||
      (at > 1 && word[at - 2] == '\\' && word[at - 1] != 't' && word[at - 1] != 'n');
  const std::size_t close =
      word[at] == '{' && !is_other_syntax ? word.find('}', at) : std::string_view::npos;
  return close == std::string_view::npos
             ? 0
             : parse_whole_number(word.substr(at + 1, close - at - 1)).value_or(0);
}

class ArrayJobs final : public JobSource {
 public:
  ArrayJobs(Hierarchy values, std::vector<std::string> pattern, bool is_literal)
      : values_(std::move(values)),
        pattern_(std::move(pattern)),
        has_fields_(!is_literal && uses_fields()) {}

  [[nodiscard]] std::optional<Step> step(const Attempt& attempt,
                                         std::span<const Exit> before) const override {
    if (!before.empty()) {
      return std::nullopt;
    }
    Command command;
    for (const std::string& word : pattern_) {
      command.arguments.push_back(filled(word, values_.name(attempt.job)));
    }
    return command;
  }

 private:
  /// Returns whether {N} selects a field. If the command also has {} and no value has several
  /// fields, it is left as a regular expression's. Throws InputError if a value lacks a field.
  [[nodiscard]] bool uses_fields() const {
    std::size_t highest = 0;
    bool has_whole = false;
    for (const std::string& word : pattern_) {
      has_whole = has_whole || word.find("{}") != std::string::npos;
      for (std::size_t at = 0; at < word.size(); ++at) {
        highest = std::max(highest, field_number(word, at));
      }
    }
    std::size_t most = 0;
    std::optional<EntityIndex> too_short;
    for (EntityIndex job = 0; highest > 0 && job < values_.entity_count(); ++job) {
      const std::size_t count = fields_of(values_.name(job)).size();
      most = std::max(most, count);
      too_short = too_short || count >= highest ? too_short : job;
    }
    if (highest == 0 || (has_whole && most < 2)) {
      return false;
    }
    if (too_short) {
      throw InputError(
          fmt::format("the array's value {} has no field for {{{}}}; put tabs or spaces between "
                      "fields, or give --literal to pass {{{}}} as it is",
                      in_quotes(values_.name(*too_short)), highest, highest));
    }
    return true;
  }

  [[nodiscard]] std::string filled(std::string_view word, std::string_view value) const {
    std::string text;
    for (std::size_t at = 0; at < word.size(); ++at) {
      const std::size_t field = has_fields_ ? field_number(word, at) : 0;
      if (field > 0 || word.substr(at, 2) == "{}") {
        text += field > 0 ? fields_of(value)[field - 1] : value;
        at = word.find('}', at);
      } else {
        text += word[at];
      }
    }
    return text;
  }

  Hierarchy values_;
  std::vector<std::string> pattern_;
  bool has_fields_;
};

/// Returns the text before `mark`, and removes it and the mark from `text`.
std::string_view take_before(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

struct ArrayRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;
  std::size_t width = 1;
};

/// Parses FIRST[-LAST[:STEP]]. Leading zeros in FIRST set the width of every value.
ArrayRange parse_range(std::string_view range) {
  std::string_view rest = range;
  const std::string_view start = take_before(rest, '-');
  const bool has_last = start != range;
  const bool has_step = rest.find(':') != std::string_view::npos;
  const auto first = parse_whole_number(start);
  const auto last = has_last ? parse_whole_number(take_before(rest, ':')) : first;
  const std::int64_t step = has_step ? parse_whole_number(rest).value_or(0) : 1;
  if (!first || !last || *last < *first || step == 0) {
    throw InputError(fmt::format(
        "{} in the array is no number or ascending range; write one such as 1-500, 0-100:10 or "
        "1,5,7-9, or @FILE for the lines of a file",
        in_quotes(range)));
  }
  return {*first, *last, step, start.starts_with('0') ? start.size() : 1};
}

void require_array_size(std::int64_t values) {
  if (values > max_array_jobs) {
    throw InputError(fmt::format("the array has over {} values; run it in parts", max_array_jobs));
  }
}

std::vector<std::string> values_of_ranges(std::string_view text) {
  std::vector<ArrayRange> ranges;
  for (std::int64_t count = 0; !text.empty();) {
    const ArrayRange& range = ranges.emplace_back(parse_range(trimmed(take_before(text, ','))));
    require_array_size(count += (range.last - range.first) / range.step + 1);
  }
  std::vector<std::string> names;
  for (const ArrayRange& range : ranges) {
    for (std::int64_t value = range.first; value <= range.last; value += range.step) {
      names.push_back(fmt::format("{:0{}}", value, range.width));
    }
  }
  return names;
}

std::vector<std::string> values_of_file(InputFile file) {
  const std::string text = read_whole_bytes(std::move(file));
  std::int64_t count = 0;
  for (std::string_view rest = text; !rest.empty();) {
    require_array_size(count += trimmed(take_line(rest)).empty() ? 0 : 1);
  }
  std::vector<std::string> names;
  for (std::string_view rest = text; !rest.empty();) {
    if (const std::string_view line = take_line(rest); !trimmed(line).empty()) {
      names.emplace_back(line);
    }
  }
  return names;
}

std::vector<std::string> array_values(std::string_view values, const ReadOptions& options) {
  return values.starts_with('@') ? values_of_file(InputFile(values.substr(1), options))
                                 : values_of_ranges(values);
}

Hierarchy array_hierarchy(std::vector<std::string> names) {
  HierarchyBuilder builder;
  for (const std::string& name : names) {
    builder.add_entity(name);
  }
  std::sort(names.begin(), names.end());
  if (const auto twice = std::adjacent_find(names.begin(), names.end()); twice != names.end()) {
    throw InputError(
        fmt::format("the array has {} twice; give each value once", in_quotes(*twice)));
  }
  return builder.build();
}

}  // namespace

Workflow array_workflow(std::string_view values, std::vector<std::string> command,
                        const ReadOptions& options) {
  if (command.empty()) {
    throw InputError("the array has no command; give one, as in --array 1-500 -- Rscript fit.R {}");
  }
  const Hierarchy hierarchy = array_hierarchy(array_values(values, options));
  if (hierarchy.entity_count() == 0) {
    throw InputError(
        fmt::format("the array {} has no values; give some, such as 1-500", in_quotes(values)));
  }
  return {hierarchy, std::make_shared<ArrayJobs>(hierarchy, std::move(command), options.literal)};
}

}  // namespace kinplace::app
