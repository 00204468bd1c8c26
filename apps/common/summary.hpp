#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/replan.hpp>

#include "common/phases.hpp"

namespace kinplace::app {

/// The counts of a Hierarchy or a DistributedHierarchy.
struct HierarchySize {
  template <class Counted>
  HierarchySize(const Counted& hierarchy)
      : entities(hierarchy.entity_count()), families(hierarchy.family_count()) {}

  std::int64_t entities;
  std::int64_t families;
};

/// What a command reports, kept both as lines for people and as one JSON object for scripts.
class Summary {
 public:
  Summary();
  /// Returns an empty summary, to be nested in another with add_part().
  [[nodiscard]] static Summary part();

  void add_line(std::string_view label, std::string_view text);

  /// Adds a JSON key, as do the next six. Non-finite numbers become "nan", "inf" and "-inf".
  void add_text(std::string_view key, std::string_view text);
  void add_texts(std::string_view key, const std::vector<std::string>& texts);
  void add_count(std::string_view key, std::int64_t count);
  void add_numbers(std::string_view key, const std::vector<double>& numbers);
  void add_counts(std::string_view key, const std::vector<std::int64_t>& counts);
  void add_truth(std::string_view key, bool truth);
  void add_number(std::string_view key, double number);
  /// Adds a nested JSON object, or null. add_parts() adds an array of objects.
  void add_part(std::string_view key, const std::optional<Summary>& part);
  void add_parts(std::string_view key, const std::vector<Summary>& parts);

  void add_score(HierarchySize hierarchy, const Machine& machine, Objective objective,
                 const Score& score);
  /// Adds the line `moved` and the key `moved_weight`.
  void add_moves(const Moves& moves);
  /// Reports how many ids were written with an apostrophe for spreadsheets, unless none was.
  void add_marked_ids(std::int64_t count);
  /// Adds the line `time` and the key `seconds`.
  void add_times(const std::vector<PhaseTime>& times);

  /// Returns the JSON object or the lines, with a final line feed.
  [[nodiscard]] std::string render(bool json) const;

 private:
  void add_loads(const Score& score);
  void add_member(std::string_view key, std::string_view json_value);
  [[nodiscard]] std::string json_object() const;

  std::string lines_;
  /// The members as JSON text, since a Decimal may have more digits than a double holds.
  std::vector<std::string> members_;
};

/// Prints a summary on standard output, or on standard error if the command's `output` goes to
/// standard output. Construct it before writing `output`, which may replace that file.
class SummaryPrinter {
 public:
  SummaryPrinter(Console& console, bool json, const std::optional<std::filesystem::path>& output);

  /// Prints the summary. The JSON form also gets the key `warnings`.
  void print(Summary summary) const;

 private:
  Console& console_;
  bool json_;
  bool is_stdout_taken_;
};

/// Formats 1234567 as "1,234,567".
[[nodiscard]] std::string grouped(std::int64_t count);

/// Formats a count with its noun, as in "1 node" or "1,024 nodes".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view one, std::string_view many);

}  // namespace kinplace::app
