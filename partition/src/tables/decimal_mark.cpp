#include "partition/tables/decimal_mark.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

kinplace::DecimalMark kinplace::decimal_mark_named(std::string_view name) {
  if (!name.empty() && name != "point" && name != "comma") {
    throw InputError(detail::in_quotes(name) + " is no decimal mark; give point or comma");
  }
  return name.empty()      ? DecimalMark::unknown
         : name == "point" ? DecimalMark::point
                           : DecimalMark::comma;
}

namespace kinplace::detail {
namespace {

char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

/// Appends the digits of `groups`, such as ",234,567". Returns false if it has any other form.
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

/// Returns `text` in parse_number's form, if it is a number with `mark` as its decimal mark.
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

/// Returns the only decimal mark with which `text` is a number, or 0 if both or neither fit.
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

bool looks_like_amount(std::string_view text) {
  const std::size_t first = text.find_first_of("0123456789");
  if (first > 4 || std::ranges::any_of(text.substr(0, first),
                                       [](unsigned char sign) { return std::isalpha(sign); })) {
    return false;
  }
  text = text.substr(first, text.find_last_of("0123456789") + 1 - first);
  return looks_like_number(text) || text.find_first_not_of("0123456789:") == std::string_view::npos;
}

DecimalReader::DecimalReader(std::string file_name, char delimiter, const ReadOptions& options)
    : file_name_(std::move(file_name)),
      chosen_(options.decimal),
      takes_point_as_written_(delimiter == ',' || options.literal) {}

void DecimalReader::learn(std::string_view text, std::int64_t line) {
  if (choice_.mark == 0 && text.find_first_of(",.") != std::string_view::npos) {
    choice_ = {shown_mark(text), std::string(text), line};
  }
}

std::optional<std::string> DecimalReader::plain(std::string_view text, std::int64_t line,
                                                bool has_unit) {
  const std::size_t written = text.find_first_of(",.");
  if (written == std::string_view::npos || !looks_like_number(text)) {
    return read_with('.', text);
  }
  if (const char shown = has_unit ? shown_mark(text) : '\0'; shown != 0) {
    return read_with(shown, text);
  }
  learn(text, line);
  if (choice_.mark == 0 && chosen_ == DecimalMark::unknown &&
      !(takes_point_as_written_ && text[written] == '.')) {
    refuse_line(
        file_name_, line,
        fmt::format("{} is {} with --decimal point, and {} with --decimal comma; give one of them",
                    in_quotes(text), *parse_number(*read_with('.', text)),
                    *parse_number(*read_with(',', text))));
  }
  if (choice_.mark == 0) {
    choice_.mark = chosen_ == DecimalMark::comma ? ',' : '.';
  }
  std::optional<std::string> number = read_with(choice_.mark, text);
  if (!number) {
    refuse_line(
        file_name_, line,
        fmt::format("the number {} needs '{}' as its decimal mark, but {} on line {} was read with "
                    "'{}'; use one decimal mark, and name it with --decimal",
                    in_quotes(text), other_mark(choice_.mark), in_quotes(choice_.example),
                    choice_.line, choice_.mark));
  }
  return number;
}

}  // namespace kinplace::detail
