#include "formats/graphs/dot_lexer.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

constexpr std::array<std::string_view, 6> keywords{"strict", "graph", "digraph",
                                                   "node",   "edge",  "subgraph"};

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_in_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         is_digit(letter) || static_cast<unsigned char>(letter) >= 0x80;
}

bool is_white(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

template <class Test>
std::size_t length_of_run(std::string_view text, Test test) {
  return std::ranges::find_if_not(text, test) - text.begin();
}

}  // namespace

DotLexer::DotLexer(std::string_view text, std::string_view file_name)
    : rest_(text), file_name_(file_name) {
  advance();
}

bool DotLexer::accept(std::string_view symbol) {
  const bool is_there = is(symbol);
  if (is_there) {
    advance();
  }
  return is_there;
}

void DotLexer::expect(std::string_view symbol) {
  if (!accept(symbol)) {
    fail_expecting(in_quotes(symbol));
  }
}

std::string DotLexer::take_id(std::string_view what) {
  if (!is_id_) {
    fail_expecting(what);
  }
  std::string id = std::move(token_);
  advance();
  return id;
}

std::string DotLexer::take_label() {
  const bool is_html = is_html_;
  const std::string label = take_id("a value");
  std::string text;
  for (std::size_t at = 0; at < label.size(); ++at) {
    if (is_html && label[at] == '<') {
      at = std::min(label.find('>', at), label.size());
      text += ' ';
    } else if (!is_html && label[at] == '\\' && at + 1 < label.size()) {
      const char escaped = label[++at];
      text += std::string_view("nlrN").find(escaped) == std::string_view::npos ? escaped : ' ';
    } else {
      text += label[at];
    }
  }
  return text;
}

void DotLexer::fail(std::string_view cause) const {
  refuse_line(file_name_, token_line_, cause);
}

void DotLexer::fail_expecting(std::string_view what) const {
  if (is_end()) {
    fail(fmt::format("the file ends where DOT needs {}", what));
  }
  fail(fmt::format(
      "DOT needs {} here, not {}; a name that is a keyword or has punctuation goes in quotes", what,
      in_quotes(token_)));
}

std::string_view DotLexer::take(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  line_ += std::ranges::count(taken, '\n');
  return taken;
}

void DotLexer::skip_white_space() {
  while (true) {
    take(length_of_run(rest_, is_white));
    if (rest_.starts_with('#') || rest_.starts_with("//")) {
      take(rest_.find_first_of("\r\n"));
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) {
        refuse_line(file_name_, line_, "the comment that starts here is never closed with */");
      }
      take(end + 2);
    } else {
      return;
    }
  }
}

void DotLexer::advance() {
  skip_white_space();
  token_line_ = rest_.empty() ? token_line_ : line_;
  token_.clear();
  is_id_ = false;
  if (rest_.empty()) {
    return;
  }
  const char first = rest_.front();
  is_html_ = first == '<';
  if (first == '"' || first == '<') {
    read_strings();
  } else if (rest_.starts_with("->") || rest_.starts_with("--")) {
    token_ = take(2);
  } else if (is_digit(first) || first == '-' || first == '.') {
    read_numeral();
  } else if (is_in_word(first)) {
    read_word();
  } else {
    token_ = take(1);
  }
}

void DotLexer::read_word() {
  token_ = take(length_of_run(rest_, is_in_word));
  std::string lower = lower_case(token_);
  is_id_ = std::ranges::find(keywords, lower) == keywords.end();
  if (!is_id_) {
    token_ = std::move(lower);
  }
}

void DotLexer::read_numeral() {
  const std::size_t sign = rest_.starts_with('-') ? 1 : 0;
  token_ = take(sign + length_of_run(rest_.substr(sign), [](char letter) {
                  return is_in_word(letter) || letter == '.';
                }));
  // Graphviz would split an unquoted 3D into the nodes 3 and D, which nobody intends.
  if (token_.find_first_not_of("-.0123456789") != std::string::npos || !parse_number(token_)) {
    fail(fmt::format("{} is neither a name nor a numeral in DOT; put it in quotes",
                     in_quotes(token_)));
  }
  is_id_ = true;
}

void DotLexer::read_strings() {
  is_id_ = true;
  while (true) {
    if (rest_.starts_with('"')) {
      append_quoted();
    } else if (rest_.starts_with('<')) {
      append_html();
    } else {
      fail("a + joins two strings, but no string follows this one");
    }
    skip_white_space();
    if (!rest_.starts_with('+')) {
      return;
    }
    take(1);
    skip_white_space();
  }
}

void DotLexer::append_quoted() {
  take(1);
  while (true) {
    token_ += take(length_of_run(rest_, [](char at) { return at != '"' && at != '\\'; }));
    if (rest_.empty()) {
      fail("the quote that opens here is never closed");
    }
    if (rest_.starts_with('"')) {
      take(1);
      return;
    }
    // Only a quote and a line's end are escaped: two backslashes stay two.
    const std::string_view escape = take(rest_.starts_with("\\\r\n") ? 3 : 2);
    if (!escape.ends_with('\n')) {
      token_ += escape == "\\\"" ? "\"" : escape;
    }
  }
}

void DotLexer::append_html() {
  std::size_t end = 1;
  for (std::int64_t depth = 1; depth > 0; ++end) {
    end = rest_.find_first_of("<>", end);
    if (end == std::string_view::npos) {
      fail("the < that opens an HTML string here is never closed");
    }
    depth += rest_[end] == '<' ? 1 : -1;
  }
  token_ += take(end).substr(1, end - 2);
}

bool starts_like_dot(std::string_view start) {
  try {
    DotLexer lexer(start, "");
    lexer.accept("strict");
    if (!lexer.accept("digraph") && !lexer.accept("graph")) {
      return false;
    }
    if (lexer.is_id()) {
      std::ignore = lexer.take_id("a name");
    }
    return lexer.is("{");
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace kinplace::detail
