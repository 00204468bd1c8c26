#include "formats/fields.hpp"

#include <algorithm>
#include <system_error>

#include <fast_float/fast_float.h>

namespace kinplace::detail {
namespace {

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

bool needs_quotes(std::string_view field) {
  // A spreadsheet may take a semicolon or a tab for the delimiter, and find a formula after it.
  const auto is_special = [](char letter) {
    return letter == ',' || letter == ';' || letter == '\t' || letter == '"' || letter == '\n' ||
           letter == '\r';
  };
  return !field.empty() && (is_blank(field.front()) || is_blank(field.back()) ||
                            std::ranges::any_of(field, is_special));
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

bool is_plain_throughout(std::string_view text) {
  // Every character that may need quotes is a semicolon, or at most a comma. With no early exit,
  // this vectorises.
  unsigned char least = 0xFF;
  for (const char letter : text) {
    least = std::min(least, static_cast<unsigned char>(letter));
  }
  return least > ',' && text.find(';') == std::string_view::npos;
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

void append_csv_field(std::string& row, std::string_view field) {
  const std::string_view mark = is_formula(field) ? "'" : "";
  if (!needs_quotes(field)) {
    row.append(mark).append(field);
    return;
  }
  row.append("\"").append(mark);
  for (const char letter : field) {
    row.append(letter == '"' ? 2 : 1, letter);
  }
  row += '"';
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

}  // namespace kinplace::detail
