#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// Reads lines of numbers between blanks, as METIS and hMETIS write them. A line may have any
/// length, and one that starts with % is a comment. Every failure is an InputError.
class WordReader {
 public:
  explicit WordReader(InputFile file);
  WordReader(const WordReader&) = delete;
  WordReader& operator=(const WordReader&) = delete;

  /// Moves to the next line that is no comment, and unless it `may_be_blank` has a word. False at
  /// the end.
  [[nodiscard]] bool next_line(bool may_be_blank = false);
  /// Whether the line has another word.
  [[nodiscard]] bool has_word() const { return !words_.empty(); }
  /// Takes the next word. `what` names it if it is missing.
  [[nodiscard]] std::string_view word(std::string_view what);
  /// Takes the next word, which must be a whole number in [least, most].
  [[nodiscard]] std::int64_t whole_number(std::string_view what, std::int64_t least,
                                          std::int64_t most);
  /// Takes the next word, which must be a finite number, 0 or more.
  [[nodiscard]] double weight(std::string_view what);
  /// Throws if the line has another word.
  void require_line_end(std::string_view advice);

  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::string& file_name() const { return file_name_; }
  /// Throws "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string file_name_;
  std::string text_;
  std::string_view lines_;
  /// What is left of the current line. It starts with a word, or is empty.
  std::string_view words_;
  std::int64_t line_ = 0;
};

}  // namespace kinplace::detail
