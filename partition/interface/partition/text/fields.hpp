#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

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

/// Whether `text` is a whole number in digits that `value`, its nearest double, differs from.
[[nodiscard]] bool is_rounded_whole(std::string_view text, double value);

/// "7" for "7.0", as pandas writes whole numbers in a column with empty cells. Any other text
/// comes back as it is.
[[nodiscard]] inline std::string_view whole_part(std::string_view text) {
  const std::string_view digits = text.substr(0, text.size() - 2);
  // A double holds every whole number of 15 digits.
  return text.ends_with(".0") && digits.size() <= 15 && parse_whole_number(digits) ? digits : text;
}

/// The bytes in a size such as 4096, 512 MB, 8GiB or 1.5g. KB to PB are powers of 1000. KiB to PiB
/// are powers of 1024, and so are K to P, as in Slurm. Nothing for a negative size, a fraction with
/// no unit, or 2^63 bytes or more. In a CSV file, NumberReader knows the decimal mark.
[[nodiscard]] std::optional<std::int64_t> parse_memory(std::string_view text);

/// Whether parse_memory takes `text` after a number.
[[nodiscard]] bool is_memory_unit(std::string_view text);

/// The bytes of the white space that `text` starts with, which may be a non-breaking space, or 0.
[[nodiscard]] std::size_t leading_space(std::string_view text);

/// `text` without the white space around it, non-breaking spaces included.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The parts of `text` between white space.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);

/// The parts of `text` between any of `marks`, without the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view marks);

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Removes the first word and the white space before it from `text`. Empty if there is none.
std::string_view take_word(std::string_view& text);

/// Whether `word` is one of `list`, which has spaces between its words.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);

/// Whether `text` is how a database, R, Python or a spreadsheet writes an absent value: NULL, NA,
/// None, a dash and the like.
[[nodiscard]] bool marks_no_value(std::string_view text);

[[nodiscard]] inline bool is_dash(std::string_view text) {
  return text == "-" || text == "\u2013" || text == "\u2014";
}

/// A quick test, true only where no part of `text` would need quotes as a field.
[[nodiscard]] bool is_plain_throughout(std::string_view text);

/// Whether a spreadsheet would run `text` as a formula, once any apostrophes before it are gone.
[[nodiscard]] bool is_formula(std::string_view text);

/// Whether `field` starts with the apostrophe that append_csv_field puts before a formula.
[[nodiscard]] inline bool is_marked_formula(std::string_view field) {
  return field.starts_with('\'') && is_formula(field);
}

/// Returns `field` without that apostrophe.
[[nodiscard]] inline std::string_view unmarked(std::string_view field) {
  return field.substr(is_marked_formula(field) ? 1 : 0);
}

/// Appends `field` to a CSV row, in quotes if it would not read back the same without them. A
/// formula gets an apostrophe before it, so that it stays text, unless `is_raw`. Returns whether it
/// got one.
bool append_csv_field(std::string& row, std::string_view field, bool is_raw = false);

/// Lowers the ASCII letters, in any locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Passes a warning to the caller, if the caller listens.
inline void warn(const ReadOptions& options, const std::string& warning) {
  if (options.on_warning) {
    options.on_warning(warning);
  }
}

/// Returns a key that is equal for names that differ only as slips do: in letter case, width,
/// spacing or a final period, or as the numbers 7, 07 and 7.0 do.
[[nodiscard]] std::string lookalike_key(std::string_view name);

}  // namespace kinplace::detail
