#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// What a line of a DAG file does. `other` is every command with no bearing on jobs or their order.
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

/// The commands of one DAG file, without comments and with continued lines joined. Every failure
/// is an InputError.
class DagLines {
 public:
  DagLines(std::string text, std::string file_name);

  /// The same file, before its first command.
  [[nodiscard]] DagLines from_start() const { return {text_, file_name_}; }
  [[nodiscard]] std::size_t text_size() const { return text_.size(); }

  /// Moves to the next command. False at the end.
  [[nodiscard]] bool next();

  [[nodiscard]] DagVerb verb() const;
  /// The first word, as the file spells it.
  [[nodiscard]] const std::string& keyword() const { return keyword_; }
  /// The same in lower case, with _ for -.
  [[nodiscard]] std::string plain_keyword() const;
  /// What is left of the command.
  [[nodiscard]] std::string_view rest() const;
  /// The next word of the command, without any quotes around it. Empty at the command's end.
  std::string word();
  /// The same, but it must be there. `what` names it.
  std::string required_word(std::string_view what);
  void require_end();

  /// The lines of the inline description that `opening` starts. What follows its closing mark
  /// becomes the rest of the command.
  std::string inline_description(std::string_view opening);

  /// The file as it is, to the end of the command and of any description that was read.
  [[nodiscard]] std::string_view text_read() const { return {text_.data(), read_}; }

  /// Where the command starts.
  [[nodiscard]] std::int64_t line() const { return command_line_; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[nodiscard]] bool has_line() const { return read_ < text_.size(); }
  /// Trimmed.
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

/// Whether `word` is `{` or `@=TAG`.
[[nodiscard]] bool opens_inline_description(std::string_view word);

/// Whether a file that starts with `start` has the commands of a DAG.
[[nodiscard]] bool starts_like_dag(std::string_view start);

}  // namespace kinplace::detail
