#include "formats/csv/decimal_mark.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/csv/csv_reader.hpp"
#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

/// Appends the digits of `groups`, such as ",234,567", unless it is anything else.
bool append_thousands(std::string& digits, std::string_view groups, char decimal_mark) {
  const char other = other_mark(decimal_mark);
  const auto marks = std::to_array<std::string_view>(
      {{&other, 1}, " ", "\u00A0", "\u2009", "\u202F", "'", "\u2019"});
  const auto* mark = std::ranges::find_if(marks, [&](auto one) { return groups.starts_with(one); });
  while (mark != marks.end() && groups.starts_with(*mark) && groups.size() >= mark->size() + 3 &&
         parse_whole_number(groups.substr(mark->size(), 3))) {
    digits += groups.substr(mark->size(), 3);
    groups.remove_prefix(mark->size() + 3);
  }
  return groups.empty();
}

/// Removes the sign from `text`, and returns it in ASCII.
std::string take_sign(std::string_view& text) {
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (text.starts_with(sign)) {
      text.remove_prefix(sign.size());
      return sign == "+" ? "+" : "-";
    }
  }
  return {};
}

/// `text` as parse_number takes it, if it is a number where `mark` starts the decimals.
std::optional<std::string> read_with(char mark, std::string_view text) {
  const std::string sign = take_sign(text);
  const std::string_view whole = text.substr(0, text.find(mark));
  const std::size_t lead = std::min(whole.find_first_not_of("0123456789"), whole.size());
  std::string plain(whole.substr(0, lead));
  const bool may_be_grouped = lead >= 1 && lead <= 3 && whole[0] != '0';
  if (!may_be_grouped || !append_thousands(plain, whole.substr(lead), mark)) {
    if (whole.find(other_mark(mark)) != std::string_view::npos) {
      return std::nullopt;
    }
    plain = whole;
  }
  if (whole.size() < text.size()) {
    plain.append(".").append(text.substr(whole.size() + 1));
  }
  plain.insert(0, sign);
  return parse_number(plain) ? std::optional(std::move(plain)) : std::nullopt;
}

/// The only mark with which `text` is a number, or 0.
char shown_mark(std::string_view text) {
  const bool with_point = read_with('.', text).has_value();
  if (with_point == read_with(',', text).has_value()) {
    return 0;
  }
  return with_point ? '.' : ',';
}

}  // namespace

bool looks_like_number(std::string_view text) {
  return read_with('.', text) || read_with(',', text);
}

std::optional<std::string> DecimalMark::plain(std::string_view text, const CsvReader& reader,
                                              std::size_t column, bool has_unit) {
  if (text.find_first_of(",.") == std::string_view::npos) {
    return read_with('.', text);
  }
  if (auto number = mark_ != 0 && !is_doubted_ ? read_with(mark_, text) : std::nullopt) {
    return number;
  }
  if (!looks_like_number(text)) {
    return std::nullopt;
  }
  const char shown = shown_mark(text);
  if (shown != 0 && has_unit) {
    is_doubted_ = is_doubted_ && shown != mark_;
    return read_with(shown, text);
  }
  if (mark_ == 0) {
    choose(text, reader, column);
  }
  if (shown == other_mark(mark_)) {
    reader.fail(fmt::format(
        "the number {} needs '{}' as its decimal mark, but {} on line {} was read with '{}'; use "
        "one decimal mark, and none between thousands",
        in_quotes(text), shown, in_quotes(first_), first_line_, mark_));
  }
  is_doubted_ = is_doubted_ && shown == 0;
  return read_with(mark_, text);
}

void DecimalMark::choose(std::string_view text, const CsvReader& reader, std::size_t column) {
  first_ = text;
  first_line_ = reader.line();
  mark_ = shown_mark(text);
  if (mark_ == 0) {
    constexpr int most_records = 10'000;
    const std::vector<Cells> upcoming = reader.upcoming(most_records);
    for (const std::string_view cell : upcoming[column]) {
      mark_ = mark_ != 0 ? mark_ : shown_mark(cell);
    }
  }
  if (mark_ == 0) {
    // Programs separate fields with semicolons where the comma marks decimals.
    const char written = text[text.find_first_of(",.")];
    mark_ = reader.delimiter() == ',' ? '.' : written;
    is_doubted_ = written != (reader.delimiter() == ';' ? ',' : '.');
  }
}

void DecimalMark::finish(const CsvReader& reader) {
  if (!std::exchange(is_doubted_, false)) {
    return;
  }
  if (reader.delimiter() == ',') {
    reader.warn(first_line_,
                fmt::format("taking the comma in {} to mark thousands; if it marks decimals, write "
                            "a point",
                            in_quotes(first_)));
    return;
  }
  throw InputError(fmt::format(
      "{}the {} in {} may mark decimals or thousands; write decimals with a {} in this file, and "
      "no marks between thousands",
      reader.source().locate(first_line_), mark_ == '.' ? "point" : "comma", in_quotes(first_),
      mark_ == '.' ? "comma" : "point"));
}

}  // namespace kinplace::detail
