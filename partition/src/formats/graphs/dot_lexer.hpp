#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// Splits the DOT language into tokens, as Graphviz does. Every failure is an InputError.
class DotLexer {
 public:
  /// `text` and `file_name` must outlive the lexer, which starts at the first token.
  DotLexer(std::string_view text, std::string_view file_name);

  /// Tells whether the current token is this punctuation or keyword, given in lower case.
  [[nodiscard]] bool is(std::string_view symbol) const { return !is_id_ && token_ == symbol; }
  /// Tells whether the token is a name, a numeral, or a string in quotes or angle brackets.
  [[nodiscard]] bool is_id() const { return is_id_; }
  [[nodiscard]] bool is_end() const { return is(""); }
  [[nodiscard]] std::int64_t line() const { return token_line_; }

  /// Consumes the token if it is `symbol`, and returns whether it was.
  bool accept(std::string_view symbol);
  /// Consumes `symbol`, or throws if the token is something else.
  void expect(std::string_view symbol);
  /// Consumes an id and returns its text, or throws an error that says that `what` is missing.
  std::string take_id(std::string_view what);
  /// Consumes a label and returns its words, without HTML tags, line breaks and the id's mark \N.
  std::string take_label();

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void advance();
  std::string_view take(std::size_t count);
  void skip_white_space();
  void read_word();
  void read_numeral();
  void read_strings();
  void append_quoted();
  void append_html();

  std::string_view rest_;
  std::string_view file_name_;
  std::int64_t line_ = 1;
  std::string token_;
  bool is_id_ = false;
  bool is_html_ = false;
  std::int64_t token_line_ = 1;
};

/// Tells whether a file that begins with `start` opens a graph in the DOT language.
[[nodiscard]] bool starts_like_dot(std::string_view start);

}  // namespace kinplace::detail
