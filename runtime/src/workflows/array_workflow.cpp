#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/jobs.hpp>

#include "formats/fields.hpp"
#include "formats/whole_text.hpp"
#include "model/messages.hpp"
#include "workflows/job_source.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Rank 0 keeps some hundred bytes for each job, so a mistyped range must not exhaust its memory.
constexpr std::int64_t most_array_jobs = 10'000'000;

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

/// FIRST[-LAST[:STEP]]. Leading zeros of FIRST set the width.
void add_range(std::string_view range, std::vector<std::string>& names) {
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
  if (std::ssize(names) + (*last - *first) / step >= most_array_jobs) {
    throw InputError(fmt::format("the array has over {} values; run it in parts", most_array_jobs));
  }
  for (std::int64_t value = *first; value <= *last; value += step) {
    names.push_back(fmt::format("{:0{}}", value, start.starts_with('0') ? start.size() : 1));
  }
}

std::vector<std::string> array_values(std::string_view values) {
  std::vector<std::string> names;
  if (values.starts_with('@')) {
    const std::string text = read_whole_text(std::filesystem::path(values.substr(1)), {});
    for (std::string_view rest = text; !rest.empty();) {
      if (const std::string_view line = take_line(rest); !line.empty()) {
        names.emplace_back(line);
      }
    }
  } else {
    while (!values.empty()) {
      add_range(trimmed(take_before(values, ',')), names);
    }
  }
  return names;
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
