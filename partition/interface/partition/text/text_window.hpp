#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// Where a file's rows start, below its header.
struct RowsStart {
  std::int64_t offset = 0;
  std::int64_t line = 1;
  /// The delimiter of a CSV file, or 0 if every line is a row.
  char delimiter = 0;
};

/// A sliding window over a text file: the part that is in memory and not yet consumed. A line feed
/// follows its end as a sentinel, so a scan for one needs no bounds check.
class TextWindow {
 public:
  /// A file with no encoding set must be UTF-8. A byte-order mark is skipped. Throws InputError.
  explicit TextWindow(InputFile file);
  struct Part {};
  /// Makes a window over a later part of a file. It is empty until extend().
  TextWindow(InputFile part, Part);

  [[nodiscard]] char* begin() { return buffer_.data() + begin_; }
  [[nodiscard]] char* end() { return buffer_.data() + end_; }
  [[nodiscard]] std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Tells whether the window reaches the end of the file.
  [[nodiscard]] bool is_last() const { return is_last_; }

  void consume_to(const char* position) { begin_ = position - buffer_.data(); }
  /// Reads more text, invalidating pointers. Returns false if the window holds max_line_size bytes.
  [[nodiscard]] bool extend();

  /// Returns the number of bytes that have been consumed.
  [[nodiscard]] std::int64_t offset() const {
    return static_cast<std::int64_t>(discarded_ + begin_);
  }
  /// Returns the fraction of the file that has been consumed, or 0 if its size is unknown.
  [[nodiscard]] double progress() const;
  [[nodiscard]] const std::string& file_name() const { return file_.name(); }

 private:
  InputFile file_;
  std::vector<char> buffer_ = std::vector<char>((std::size_t{1} << 17) + 1);
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t discarded_ = 0;
  bool is_last_ = false;
};

/// The unit of text that max_line_size limits when a file is read whole.
enum class TextUnit {
  line,
  word,
  /// A line, or a run of bytes up to a NUL. Such a file is not checked to be text.
  entry
};

/// Returns all of a text file. Throws InputError.
[[nodiscard]] std::string read_whole_text(InputFile file, TextUnit unit = TextUnit::line);

/// Returns all of a file that holds file names or program arguments. Unless the file has an
/// encoding set, its bytes are neither converted nor checked to be UTF-8. Throws InputError.
[[nodiscard]] std::string read_whole_bytes(InputFile file, TextUnit unit = TextUnit::line);

}  // namespace kinplace::detail
