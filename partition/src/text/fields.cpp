#include "partition/text/fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <system_error>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include "text/unicode.hpp"

namespace kinplace::detail {
namespace {

/// The white space characters. The last two are the non-breaking space and its narrow form.
constexpr std::array<std::string_view, 6> spaces{" ", "\t", "\r", "\n", "\u00A0", "\u202F"};

std::size_t trailing_space(std::string_view text) {
  const auto* space =
      std::ranges::find_if(spaces, [text](auto one) { return text.ends_with(one); });
  return space == spaces.end() ? 0 : space->size();
}

/// Returns the bytes in a unit of memory, which must be in lower case.
std::optional<std::int64_t> unit_size(std::string_view unit) {
  if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes") {
    return 1;
  }
  const std::size_t prefix = std::string_view("kmgtp").find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (prefix == std::string_view::npos ||
      !(rest.empty() || rest == "b" || rest == "i" || rest == "ib")) {
    return std::nullopt;
  }
  std::int64_t size = 1;
  for (std::size_t power = 0; power <= prefix; ++power) {
    size *= rest == "b" ? 1000 : 1024;
  }
  return size;
}

bool needs_quotes(std::string_view field) {
  // A spreadsheet may take a semicolon or a tab for the delimiter, and find a formula after it.
  const auto is_special = [](char letter) {
    return letter == ',' || letter == ';' || letter == '\t' || letter == '"' || letter == '\n' ||
           letter == '\r';
  };
  return trimmed(field).size() != field.size() || field.starts_with("# ") ||
         std::ranges::any_of(field, is_special);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  const char* end = text.data() + text.size();
  double value = 0;
  // Beyond a double's range the value is 0 or infinity, which only some versions call an error.
  const auto result = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec == std::errc::invalid_argument || result.ptr != end) {
    return std::nullopt;
  }
  return value;
}

bool is_rounded_whole(std::string_view text, double value) {
  if (std::abs(value) < 0x1p53) {
    return false;
  }
  text.remove_prefix(std::min(text.find_first_not_of("+-0"), text.size()));
  return text.find_first_not_of("0123456789") == std::string_view::npos &&
         text != fmt::format("{:.0f}", std::abs(value));
}

std::optional<std::int64_t> parse_memory(std::string_view text) {
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  const std::string_view digits = trimmed(text.substr(0, unit_start));
  const std::optional<std::int64_t> unit = unit_size(lower_case(trimmed(text.substr(unit_start))));
  const std::optional<double> count = parse_number(digits);
  if (!unit || !count || !(*count >= 0 && *count * static_cast<double>(*unit) < 0x1p63)) {
    return std::nullopt;
  }
  if (*unit == 1 && *count != std::floor(*count)) {
    return std::nullopt;  // a fractional byte count means that the unit was left out
  }
  const std::optional<std::int64_t> whole = parse_whole_number(digits);
  if (whole && *whole <= std::numeric_limits<std::int64_t>::max() / *unit) {
    return *whole * *unit;
  }
  return std::llround(*count * static_cast<double>(*unit));
}

bool is_memory_unit(std::string_view text) {
  return unit_size(lower_case(text)).has_value();
}

std::size_t leading_space(std::string_view text) {
  const auto* space =
      std::ranges::find_if(spaces, [text](auto one) { return text.starts_with(one); });
  return space == spaces.end() ? 0 : space->size();
}

std::string_view trimmed(std::string_view text) {
  // Most text starts and ends with a visible ASCII character.
  const auto is_visible = [](char letter) { return static_cast<signed char>(letter) > ' '; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) {
    return text;
  }
  while (const std::size_t size = leading_space(text)) {
    text.remove_prefix(size);
  }
  while (const std::size_t size = trailing_space(text)) {
    text.remove_suffix(size);
  }
  return text;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(words.back().size()))) {
    std::size_t size = 1;
    while (size < text.size() && leading_space(text.substr(size)) == 0) {
      ++size;
    }
    words.push_back(text.substr(0, size));
  }
  return words;
}

std::vector<std::string_view> split(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(marks));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    if (!part.empty()) {
      parts.push_back(part);
    }
  }
  return parts;
}

std::string_view take_line(std::string_view& text) {
  const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
  const std::string_view line(text.begin(), std::ranges::find_if(text, ends_line));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

// Counts in bytes, a block at a time, which vectorises several times better than std::count.
std::int64_t count_line_feeds(std::string_view text) {
  constexpr std::size_t block = 128;
  std::int64_t total = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t count = 0;
    for (const char letter : text.substr(0, block)) {
      count += letter == '\n' ? 1 : 0;
    }
    total += count;
  }
  return total + std::ranges::count(text, '\n');
}

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view white = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(white), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(white));
  text.remove_prefix(word.size());
  return word;
}

bool is_among(std::string_view word, std::string_view list) {
  // Most words occur nowhere in the list, and one search shows that sooner than splitting it.
  if (list.find(word) == std::string_view::npos) {
    return false;
  }
  while (!list.empty()) {
    if (take_word(list) == word) {
      return true;
    }
  }
  return false;
}

bool marks_no_value(std::string_view text) {
  constexpr auto marks =
      std::to_array<std::string_view>({"NULL", "null", "Null", "(null)", "\\N", "NA", "<NA>", "N/A",
                                       "n/a", "#N/A", "None", "none", "NONE", "NaN", "nan", "nil"});
  return is_dash(text) || std::ranges::find(marks, text) != marks.end();
}

bool is_plain_throughout(std::string_view text) {
  // Every character that may need quotes has a byte <= ',', or is a semicolon, or ends as a
  // non-breaking space does. This loop has no early exit, so that it vectorises.
  unsigned char least = 0xFF;
  for (const char letter : text) {
    least = std::min(least, static_cast<unsigned char>(letter));
  }
  return least > ',' && std::ranges::none_of(std::string_view(";\xA0\xAF"), [text](char byte) {
           return text.find(byte) != std::string_view::npos;
         });
}

bool is_formula(std::string_view text) {
  while (text.starts_with('\'')) {
    text.remove_prefix(1);
  }
  const char first = text.empty() ? ' ' : text.front();
  if (first == '+' || first == '-') {
    const bool is_number = text.back() >= '0' && text.back() <= '9' && parse_number(text);
    return !is_number;
  }
  return first == '=' || first == '@' || first == '\t' || first == '\r';
}

bool append_csv_field(std::string& row, std::string_view field, bool is_raw) {
  const std::string_view mark = !is_raw && is_formula(field) ? "'" : "";
  if (!needs_quotes(field)) {
    row.append(mark).append(field);
    return !mark.empty();
  }
  row.append("\"").append(mark);
  for (const char letter : field) {
    row.append(letter == '"' ? 2 : 1, letter);
  }
  row += '"';
  return !mark.empty();
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return result;
}

std::string lookalike_key(std::string_view name) {
  std::string folded = is_ascii(name) ? lower_case(name) : case_folded(name);
  // Word processors turn apostrophes into curly ones, and hyphens into dashes.
  for (const auto& [typeset, plain] : {std::pair("\u2019", "'"),
                                       {"\u2018", "'"},
                                       {"\u2010", "-"},
                                       {"\u2013", "-"},
                                       {"\u2014", "-"}}) {
    for (std::size_t at = 0; (at = folded.find(typeset, at)) != std::string::npos;) {
      folded.replace(at, 3, plain);
    }
  }
  std::string key;
  for (const std::string_view word : split_words(folded)) {
    key.append(key.empty() ? "" : " ").append(word);
  }
  key.resize(key.size() - (key.size() > 1 && key.ends_with('.') ? 1 : 0));
  const auto number = parse_whole_number(whole_part(key));
  return number ? std::to_string(*number) : key;
}

}  // namespace kinplace::detail
