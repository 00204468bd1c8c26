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

  /// Whether the token is that mark or keyword, which is given in lower case.
  [[nodiscard]] bool is(std::string_view symbol) const { return !is_id_ && token_ == symbol; }
  /// Whether it is a name, a numeral, or a string between quotes or angle brackets.
  [[nodiscard]] bool is_id() const { return is_id_; }
  [[nodiscard]] bool is_end() const { return is(""); }
  [[nodiscard]] std::int64_t line() const { return token_line_; }

  /// Moves on if the token is `symbol`.
  bool accept(std::string_view symbol);
  /// Moves on past `symbol`, which must be there.
  void expect(std::string_view symbol);
  /// Moves on past an id, and returns its text. `what` names it if it is missing.
  std::string take_id(std::string_view what);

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
  std::int64_t token_line_ = 1;
};

/// Whether a file that starts with `start` opens a graph in the DOT language.
[[nodiscard]] bool starts_like_dot(std::string_view start);

}  // namespace kinplace::detail
