#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Parses all of `text` as the nearest double. It may have a sign and exponent, or be inf or nan.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// Parses all of `text` as an unsigned integer of 1 to 18 digits.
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

/// Tells whether `text` is an integer in plain digits that its nearest double, `value`, rounds.
[[nodiscard]] bool is_rounded_whole(std::string_view text, double value);

/// Returns "7" for "7.0", which is how pandas writes integers in a column with empty cells. Any
/// other text is returned unchanged.
[[nodiscard]] inline std::string_view whole_part(std::string_view text) {
  const std::string_view digits = text.substr(0, text.size() - 2);
  // A double holds every whole number of 15 digits.
  return text.ends_with(".0") && digits.size() <= 15 && parse_whole_number(digits) ? digits : text;
}

/// Parses a size such as 4096, 512 MB, 8GiB or 1.5g into bytes. KB to PB are powers of 1000; KiB to
/// PiB, and K to P as in Slurm, are powers of 1024. Returns nothing for a negative size, a fraction
/// with no unit, or 2^63 bytes or more. CsvReader::memory also handles decimal commas.
[[nodiscard]] std::optional<std::int64_t> parse_memory(std::string_view text);

/// Tells whether parse_memory accepts `text` as the unit after a number.
[[nodiscard]] bool is_memory_unit(std::string_view text);

/// Returns the byte length of the first character if it is white space (even non-breaking), or 0.
[[nodiscard]] std::size_t leading_space(std::string_view text);

/// Returns `text` without the white space around it, non-breaking spaces included.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Splits `text` at white space.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);

/// Splits `text` at any of the characters in `marks`, and drops the empty parts.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view marks);

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

[[nodiscard]] std::int64_t count_line_feeds(std::string_view text);

/// Removes the first word and the white space before it from `text`. Returns the word, or "".
std::string_view take_word(std::string_view& text);

/// Tells whether `word` is in `list`, whose words are separated by spaces.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);

/// Tells whether `text` marks a missing value in SQL, R, Python or Excel: NULL, NA, None, - etc.
[[nodiscard]] bool marks_no_value(std::string_view text);

[[nodiscard]] inline bool is_dash(std::string_view text) {
  return text == "-" || text == "\u2013" || text == "\u2014";
}

/// Tests quickly that no substring of `text` needs quotes in CSV. It may give false negatives.
[[nodiscard]] bool is_plain_throughout(std::string_view text);

/// Tells whether a spreadsheet would run `text`, without leading apostrophes, as a formula.
[[nodiscard]] bool is_formula(std::string_view text);

/// Tells whether `field` starts with the apostrophe that append_csv_field puts before a formula.
[[nodiscard]] inline bool is_marked_formula(std::string_view field) {
  return field.starts_with('\'') && is_formula(field);
}

/// Returns `field` without the apostrophe that append_csv_field puts before a formula.
[[nodiscard]] inline std::string_view unmarked(std::string_view field) {
  return field.substr(is_marked_formula(field) ? 1 : 0);
}

/// Appends `field` to a CSV row, quoting it if needed. Unless `is_raw`, a formula gets a leading
/// apostrophe so that spreadsheets show it as text. Returns whether an apostrophe was added.
bool append_csv_field(std::string& row, std::string_view field, bool is_raw = false);

/// Returns `text` with its ASCII letters in lower case, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Passes a warning to ReadOptions::on_warning, if that is set.
inline void warn(const ReadOptions& options, const std::string& warning) {
  if (options.on_warning) {
    options.on_warning(warning);
  }
}

/// Returns a key that is equal for names that may be typos of each other: they differ only in case,
/// character width, spacing or a final period, or as the numbers 7, 07 and 7.0 do.
[[nodiscard]] std::string lookalike_key(std::string_view name);

}  // namespace kinplace::detail
