#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Tells whether `text` is a number with either decimal mark and optional thousands separators.
[[nodiscard]] bool looks_like_number(std::string_view text);

/// Tells whether `text` is a number, perhaps with a currency or unit: $35.00, 12 kg or 0:10:00.
[[nodiscard]] bool looks_like_amount(std::string_view text);

/// A file's decimal mark, or 0 if none is known yet, and the number that decided it.
struct DecimalChoice {
  char mark = 0;
  std::string example{};
  std::int64_t line = 0;

  bool operator==(const DecimalChoice&) const = default;
};

/// Reads the numbers of a CSV file whose decimal mark is a point or a comma; the other may separate
/// thousands. An ambiguous number such as 1.200 follows the file's other numbers, or else the
/// options. Failing both it is refused, unless it has a point and the delimiter is a comma.
class DecimalReader {
 public:
  DecimalReader() = default;
  DecimalReader(std::string file_name, char delimiter, const ReadOptions& options);

  /// Takes the decimal mark from `text` if that is unambiguous and no mark is known yet.
  void learn(std::string_view text, std::int64_t line);
  [[nodiscard]] bool has_point() const { return choice_.mark == '.'; }
  [[nodiscard]] DecimalChoice& choice() { return choice_; }

  /// Returns `text` in the form that parse_number takes, or nothing if it is not a number. Throws
  /// InputError if it is ambiguous or its decimal mark differs from the file's. A different mark is
  /// allowed if it `has_unit`, since a spreadsheet saves 1.5G as it was typed.
  [[nodiscard]] std::optional<std::string> plain(std::string_view text, std::int64_t line,
                                                 bool has_unit = false);

 private:
  std::string file_name_;
  DecimalMark chosen_ = DecimalMark::unknown;
  bool takes_point_as_written_ = false;
  DecimalChoice choice_;
};

}  // namespace kinplace::detail
