#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/commands/jobs.hpp>
#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "formats/text/whole_text.hpp"
#include "model/input_limits.hpp"
#include "model/messages.hpp"
#include "workflows/job_source.hpp"

namespace kinplace {
namespace detail {
namespace {

class ArrayJobs final : public JobSource {
 public:
  ArrayJobs(Hierarchy values, std::vector<std::string> pattern)
      : values_(std::move(values)), pattern_(std::move(pattern)) {}

  [[nodiscard]] EntityIndex job_count() const override { return values_.entity_count(); }

  [[nodiscard]] std::optional<Command> command(EntityIndex job, int /*retry*/,
                                               std::span<const Exit> before) const override {
    if (!before.empty()) {
      return std::nullopt;
    }
    const std::string_view value = values_.name(job);
    Command command{.arguments = pattern_};
    for (std::string& word : command.arguments) {
      for (auto at = word.find("{}"); at != std::string::npos;
           at = word.find("{}", at + value.size())) {
        word.replace(at, 2, value);
      }
    }
    return command;
  }

 private:
  Hierarchy values_;
  std::vector<std::string> pattern_;
};

/// Removes from `text` what precedes `mark`, and the mark.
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

/// FIRST[-LAST[:STEP]]. Leading zeros of FIRST set the width.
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

std::vector<std::string> values_of_file(const std::filesystem::path& path) {
  const std::string text = read_whole_text(path, {});
  std::int64_t count = 0;
  for (std::string_view rest = text; !rest.empty();) {
    require_array_size(count += take_line(rest).empty() ? 0 : 1);
  }
  std::vector<std::string> names;
  for (std::string_view rest = text; !rest.empty();) {
    if (const std::string_view line = take_line(rest); !line.empty()) {
      names.emplace_back(line);
    }
  }
  return names;
}

std::vector<std::string> array_values(std::string_view values) {
  return values.starts_with('@') ? values_of_file(values.substr(1)) : values_of_ranges(values);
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
}  // namespace detail

Workflow array_workflow(std::string_view values, std::vector<std::string> command) {
  if (command.empty()) {
    throw InputError("the array has no command; give one, as in --array 1-500 -- Rscript fit.R {}");
  }
  const Hierarchy hierarchy = detail::array_hierarchy(detail::array_values(values));
  if (hierarchy.entity_count() == 0) {
    throw InputError(fmt::format("the array {} has no values; give some, such as 1-500",
                                 detail::in_quotes(values)));
  }
  return {hierarchy, std::make_shared<detail::ArrayJobs>(hierarchy, std::move(command))};
}

}  // namespace kinplace
