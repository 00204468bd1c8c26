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

/// What a command reports, kept both as lines for people and as one JSON object for scripts.
class Summary {
 public:
  Summary();
  /// An empty one, to be the value of another's key.
  [[nodiscard]] static Summary part();

  /// A line for people.
  void add_line(std::string_view label, std::string_view text);

  /// Keys for scripts. Numbers that are not finite become the strings "nan", "inf" and "-inf".
  void add_text(std::string_view key, std::string_view text);
  void add_texts(std::string_view key, const std::vector<std::string>& texts);
  void add_count(std::string_view key, std::int64_t count);
  void add_numbers(std::string_view key, const std::vector<double>& numbers);
  void add_counts(std::string_view key, const std::vector<std::int64_t>& counts);
  void add_truth(std::string_view key, bool truth);
  void add_number(std::string_view key, double number);
  /// Their keys as an object or null, and as an array of objects.
  void add_part(std::string_view key, const std::optional<Summary>& part);
  void add_parts(std::string_view key, const std::vector<Summary>& parts);

  /// The lines and keys that describe a plan.
  void add_score(const Hierarchy& hierarchy, const Machine& machine, Objective objective,
                 const Score& score);
  /// The line `moved` and the key `moved_weight`.
  void add_moves(const Moves& moves);
  /// The line `marked` and the key `marked_ids`, unless no id got an apostrophe.
  void add_marked_ids(std::int64_t count);
  /// The line `time` and the key `seconds`.
  void add_times(const std::vector<PhaseTime>& times);

  /// The JSON object or the lines, with a final line feed.
  [[nodiscard]] std::string render(bool json) const;

 private:
  void add_member(std::string_view key, std::string_view json_value);
  [[nodiscard]] std::string json_object() const;

  std::string lines_;
  /// JSON text, because a Decimal may have more digits than a JSON library's double holds.
  std::vector<std::string> members_;
};

/// Prints a summary on standard output, or on standard error where the command's `output` goes to
/// standard output. Make it before that is written, which may replace the file behind both.
class SummaryPrinter {
 public:
  SummaryPrinter(Console& console, bool json, const std::optional<std::filesystem::path>& output);

  /// The JSON object also gets the key `warnings`.
  void print(Summary summary) const;

 private:
  Console& console_;
  bool json_;
  bool is_stdout_taken_;
};

/// 1234567 as "1,234,567".
[[nodiscard]] std::string grouped(std::int64_t count);

/// "1 node", "1,024 nodes".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view one, std::string_view many);

}  // namespace kinplace::app
