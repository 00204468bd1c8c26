#include "text/word_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {

WordReader::WordReader(InputFile file)
    : file_name_(file.name()),
      text_(read_whole_text(std::move(file), TextUnit::word)),
      lines_(text_) {}

bool WordReader::next_line(bool may_be_blank) {
  while (!lines_.empty()) {
    words_ = trimmed(take_line(lines_));
    ++line_;
    if (!words_.starts_with('%') && (may_be_blank || has_word())) {
      return true;
    }
  }
  return false;
}

std::string_view WordReader::word(std::string_view what) {
  if (!has_word()) {
    fail(fmt::format("the line ends where {} should be", what));
  }
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  const std::string_view word(words_.begin(), std::ranges::find_if(words_, is_blank));
  words_ = {std::find_if_not(word.end(), words_.end(), is_blank), words_.end()};
  return word;
}

std::int64_t WordReader::whole_number(std::string_view what, std::int64_t least,
                                      std::int64_t most) {
  const std::string_view text = word(what);
  const std::optional<std::int64_t> value = parse_whole_number(text);
  if (!value || *value < least || *value > most) {
    fail(fmt::format("{} is {}; it must be a whole number from {} to {}", what, in_quotes(text),
                     least, most));
  }
  return *value;
}

double WordReader::weight(std::string_view what) {
  const std::string_view text = word(what);
  const std::optional<double> value = parse_number(text);
  if (!value || !std::isfinite(*value) || *value < 0 || is_rounded_whole(text, *value)) {
    fail(fmt::format("{} is {}; it must be a number, 0 or more, that a double holds", what,
                     in_quotes(text)));
  }
  return *value;
}

void WordReader::require_line_end(std::string_view advice) {
  if (has_word()) {
    fail(fmt::format("{} is a word too many; {}", in_quotes(word("a word")), advice));
  }
}

void WordReader::fail(std::string_view cause) const {
  refuse_line(file_name_, std::max<std::int64_t>(line_, 1), cause);
}

}  // namespace kinplace::detail
