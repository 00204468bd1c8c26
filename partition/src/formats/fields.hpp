#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// The double nearest to all of `text`, which may have a sign and an exponent, or be inf or nan.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// All of `text` as a whole number of 1 to 18 digits with no sign.
[[nodiscard]] inline std::optional<std::int64_t> parse_whole_number(std::string_view text) {
  if (text.empty() || text.size() > 18) {
    return std::nullopt;
  }
  std::int64_t value = 0;
  for (const char letter : text) {
    if (letter < '0' || letter > '9') {
      return std::nullopt;
    }
    value = value * 10 + (letter - '0');
  }
  return value;
}

/// A quick test, true only where no part of `text` would need quotes as a field.
[[nodiscard]] bool is_plain_throughout(std::string_view text);

/// Whether a spreadsheet would run `text` as a formula, once any apostrophes before it are gone.
[[nodiscard]] bool is_formula(std::string_view text);

/// Appends `field` to a CSV row, in quotes if it would not read back the same without them. A
/// formula gets an apostrophe before it, so that it stays text.
void append_csv_field(std::string& row, std::string_view field);

/// Lowers the ASCII letters, in any locale.
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace kinplace::detail
