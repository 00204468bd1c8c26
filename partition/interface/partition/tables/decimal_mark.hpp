#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Whether `text` is a number with either decimal mark, and perhaps marks between thousands.
[[nodiscard]] bool looks_like_number(std::string_view text);

/// Whether `text` is a number, or one with a currency or a unit, such as $35.00, 12 kg or 0:10:00.
[[nodiscard]] bool looks_like_amount(std::string_view text);

/// Reads the numbers of a CSV file, which marks decimals with a point or with a comma; the other
/// may stand between thousands. Most numbers show which. One such as 1.200 follows the file's other
/// numbers, or else the options. Failing both, only a point between commas is settled.
class DecimalReader {
 public:
  DecimalReader() = default;
  DecimalReader(std::string file_name, char delimiter, const ReadOptions& options);

  /// Takes the mark from `text` if it shows one, and none is known yet.
  void learn(std::string_view text, std::int64_t line);
  [[nodiscard]] bool has_point() const { return mark_ == '.'; }

  /// Returns `text` as parse_number takes it, or nothing if it is no number. Throws InputError if
  /// it has two readings, or another mark than the file. The latter is allowed if it `has_unit`,
  /// since a spreadsheet saves 1.5G as it was typed.
  [[nodiscard]] std::optional<std::string> plain(std::string_view text, std::int64_t line,
                                                 bool has_unit = false);

 private:
  std::string file_name_;
  DecimalMark chosen_ = DecimalMark::unknown;
  bool takes_point_as_written_ = false;
  char mark_ = 0;
  /// The number that set the mark.
  std::string example_;
  std::int64_t example_line_ = 0;
};

}  // namespace kinplace::detail
