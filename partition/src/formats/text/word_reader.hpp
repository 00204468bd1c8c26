#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/text/text_window.hpp"

namespace kinplace::detail {

/// Streams lines of numbers between blanks, as METIS and hMETIS write them. A line may have any
/// length, and one that starts with % is a comment. Every failure is an InputError.
class WordReader {
 public:
  explicit WordReader(InputFile file);

  /// Moves to the next line that is no comment, even a blank one. False at the end.
  [[nodiscard]] bool next_line();
  /// Moves to the next line that has a word. False at the end.
  [[nodiscard]] bool next_filled_line();

  /// Whether the line has another word.
  [[nodiscard]] bool has_word();
  /// The next word, valid until the next call. `what` names it if it is missing.
  [[nodiscard]] std::string_view word(std::string_view what);
  /// The next word, which must be a whole number in [least, most].
  [[nodiscard]] std::int64_t whole_number(std::string_view what, std::int64_t least,
                                          std::int64_t most);
  /// The next word, which must be a finite number, 0 or more.
  [[nodiscard]] double weight(std::string_view what);
  /// Throws if the line has another word.
  void require_line_end(std::string_view advice);

  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const TextWindow& source() const { return window_; }
  /// Throws "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  /// Whether the file has a byte left, which is then the window's first.
  bool has_byte();
  void skip_line();
  [[nodiscard]] bool is_blank(char letter) const {
    return letter == ' ' || letter == '\t' || (letter == '\r' && line_end_ != '\r');
  }
  [[nodiscard]] bool ends_line(char letter) const { return letter == '\n' || letter == line_end_; }

  TextWindow window_;
  /// A carriage return where the first line ends in one alone. Otherwise those are blanks.
  char line_end_;
  std::int64_t line_ = 0;
};

}  // namespace kinplace::detail
