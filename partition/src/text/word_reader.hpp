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

  /// Moves to the next line that is not a comment and, unless `may_be_blank`, has a word. Returns
  /// false at the end of the file.
  [[nodiscard]] bool next_line(bool may_be_blank = false);
  [[nodiscard]] bool has_word() const { return !words_.empty(); }
  /// Takes the next word, or throws an error that says that `what` is missing.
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
  /// Throws the InputError "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string file_name_;
  std::string text_;
  std::string_view lines_;
  /// The unread part of the current line. It starts with a word, or is empty.
  std::string_view words_;
  std::int64_t line_ = 0;
};

}  // namespace kinplace::detail
