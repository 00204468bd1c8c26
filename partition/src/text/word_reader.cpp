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

WordReader::WordReader(std::string file_name, std::string_view text, std::int64_t lines_before)
    : file_name_(std::move(file_name)), lines_(text), line_(lines_before) {}

bool WordReader::next_line(bool may_be_blank) {
  while (!lines_.empty()) {
    if (has_returns_) {
      words_ = take_line(lines_);
    } else {
      words_ = lines_.substr(0, lines_.find('\n'));
      lines_.remove_prefix(std::min(words_.size() + 1, lines_.size()));
    }
    // Many files have a space at an end of each line, which trimmed() is slow to remove.
    skip_word(0);
    words_ = trimmed(words_.substr(0, words_.size() - (words_.ends_with(' ') ? 1 : 0)));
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
  const std::string_view word(words_.begin(), std::ranges::find_if(words_, is_blank));
  skip_word(word.size());
  return word;
}

WordReader::Digits WordReader::digits_one_by_one() const {
  const std::string_view text(words_.begin(), std::ranges::find_if(words_, is_blank));
  const std::optional<std::int64_t> value = parse_whole_number(text);
  return value ? Digits{*value, text.size()} : Digits{};
}

void WordReader::refuse_whole_number(std::string_view what, std::int64_t least, std::int64_t most) {
  fail(fmt::format("{} is {}; it must be a whole number from {} to {}", what, in_quotes(word(what)),
                   least, most));
}

double WordReader::weight(std::string_view what) {
  if (const Digits digits = leading_digits(); digits.count > 0 && digits.count < 16) {
    skip_word(digits.count);
    return static_cast<double>(digits.value);
  }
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
