#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace::app {

/// A program's standard error: warnings, errors and, on a terminal, one line of status. Any thread
/// may call it.
class Console {
 public:
  /// `reaches_terminal` says that standard error is passed on to a terminal, as a launcher does.
  explicit Console(std::string program, bool reaches_terminal = false);

  void warn(std::string_view message);
  void error(std::string_view message);
  /// Writes whole lines with no prefix, such as a summary when standard output is in use.
  void note(std::string_view lines) { write(lines, false); }

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }
  /// Replaces the status line; empty text removes it. The next message removes it too.
  void show_status(std::string_view text);

  [[nodiscard]] std::vector<std::string> warnings();

 private:
  void write(std::string_view text, bool is_status);

  std::string program_;
  bool is_terminal_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
  bool shows_status_ = false;
};

/// Writes to standard output. Throws OutputError if that fails, as on a full disk.
void print(std::string_view text);

}  // namespace kinplace::app
