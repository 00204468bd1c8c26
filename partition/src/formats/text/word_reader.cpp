#include "formats/text/word_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

char find_line_end(std::string_view text) {
  const std::size_t next_line = text.find_first_not_of("\r \t", text.find_first_of("\r\n"));
  return next_line == std::string_view::npos || text[next_line] == '\n' ? '\n' : '\r';
}

}  // namespace

WordReader::WordReader(InputFile file)
    : window_(std::move(file)), line_end_(find_line_end(window_.text())) {}

bool WordReader::has_byte() {
  if (window_.text().empty() && !window_.is_last()) {
    return window_.extend() && !window_.text().empty();
  }
  return !window_.text().empty();
}

void WordReader::skip_line() {
  while (has_byte()) {
    const char* feed = std::find_if(window_.begin(), window_.end(),
                                    [this](char letter) { return ends_line(letter); });
    if (feed != window_.end()) {
      window_.consume_to(feed + 1);
      return;
    }
    window_.consume_to(feed);
  }
}

bool WordReader::next_line() {
  do {
    if (line_ > 0) {
      skip_line();
    }
    if (!has_byte()) {
      return false;
    }
    ++line_;
  } while (has_word() && *window_.begin() == '%');
  return true;
}

bool WordReader::next_filled_line() {
  while (next_line()) {
    if (has_word()) {
      return true;
    }
  }
  return false;
}

bool WordReader::has_word() {
  while (has_byte() && is_blank(*window_.begin())) {
    window_.consume_to(window_.begin() + 1);
  }
  return !ends_line(*window_.begin());
}

std::string_view WordReader::word(std::string_view what) {
  if (!has_word()) {
    fail(fmt::format("the line ends where {} should be", what));
  }
  while (true) {
    const char* const start = window_.begin();
    const char* end = start;
    while (*end != '\n' && *end != '\r' && !is_blank(*end)) {
      ++end;
    }
    if (end != window_.end() || window_.is_last()) {
      window_.consume_to(end);
      return {start, end};
    }
    if (!window_.extend()) {
      fail(fmt::format("{} is far too long to be {}", in_quotes(window_.text()), what));
    }
  }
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
  if (!value || !std::isfinite(*value) || *value < 0) {
    fail(fmt::format("{} is {}; it must be a number, 0 or more", what, in_quotes(text)));
  }
  return *value;
}

void WordReader::require_line_end(std::string_view advice) {
  if (has_word()) {
    fail(fmt::format("{} is a word too many; {}", in_quotes(word("a word")), advice));
  }
}

void WordReader::fail(std::string_view cause) const {
  throw InputError(window_.locate(std::max<std::int64_t>(line_, 1)).append(cause));
}

}  // namespace kinplace::detail
