#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// The kinds of DAG command. `other` covers all that affect neither the jobs nor their order.
enum class DagVerb {
  unknown,
  job,
  subdag,
  final,
  provisioner,
  service,
  submit_description,
  splice,
  include,
  parent,
  connect,
  pin_in,
  pin_out,
  other
};

/// Reads a DAG file's commands, dropping comments and joining continued lines. Throws InputError.
class DagLines {
 public:
  DagLines(std::string text, std::string file_name);

  /// Returns a reader of the same file, positioned before its first command.
  [[nodiscard]] DagLines from_start() const { return {text_, file_name_}; }
  [[nodiscard]] std::size_t text_size() const { return text_.size(); }

  /// Moves to the next command. Returns false at the end of the file.
  [[nodiscard]] bool next();

  [[nodiscard]] DagVerb verb() const;
  /// Returns the command's first word, as the file spells it.
  [[nodiscard]] const std::string& keyword() const { return keyword_; }
  /// Returns the command's first word in lower case, with underscores for hyphens.
  [[nodiscard]] std::string plain_keyword() const;
  /// Returns the unread part of the command.
  [[nodiscard]] std::string_view rest() const;
  /// Takes the command's next word and returns it without quotes, or "" at the command's end.
  std::string word();
  /// Takes the command's next word, or throws an error that says that `what` is missing.
  std::string required_word(std::string_view what);
  void require_end();

  /// Reads and returns the inline submit description that the word `opening` starts. The text after
  /// its closing mark becomes the rest of the command.
  std::string inline_description(std::string_view opening);

  /// Returns the file's raw text up to the end of the command and of any description read.
  [[nodiscard]] std::string_view text_read() const { return {text_.data(), read_}; }

  /// Returns the line on which the command starts.
  [[nodiscard]] std::int64_t line() const { return command_line_; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[nodiscard]] bool has_line() const { return read_ < text_.size(); }
  std::string_view next_line();

  std::string text_;
  std::string file_name_;
  std::size_t read_ = 0;
  std::int64_t line_ = 0;
  std::int64_t command_line_ = 0;
  std::string keyword_;
  std::string command_;
  std::size_t command_read_ = 0;
};

/// Tells whether `word` is `{` or `@=TAG`, which start an inline submit description.
[[nodiscard]] bool opens_inline_description(std::string_view word);

/// Tells whether a file that begins with `start` looks like a DAG file.
[[nodiscard]] bool starts_like_dag(std::string_view start);

}  // namespace kinplace::detail
