#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/text_decoder.hpp"

namespace kinplace::detail {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The part of a text file that is in memory and not yet consumed. A line feed follows its end, so
/// a scan for one needs no bounds check.
class TextWindow {
 public:
  /// The text is UTF-8, whatever the file's encoding. Throws InputError for a file that is not
  /// text.
  explicit TextWindow(InputFile file);

  [[nodiscard]] char* begin() { return buffer_.data() + begin_; }
  [[nodiscard]] char* end() { return buffer_.data() + end_; }
  [[nodiscard]] std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Whether the file ends where the window does.
  [[nodiscard]] bool is_last() const { return is_last_; }

  void consume_to(const char* position) { begin_ = position - buffer_.data(); }
  /// Reads on, which moves the text. False if the window holds max_line_size bytes already.
  [[nodiscard]] bool extend();

  /// How much of the file has been consumed, from 0 to 1. 0 where its size is not known.
  [[nodiscard]] double progress() const;
  [[nodiscard]] const std::string& file_name() const { return decoder_.file().name(); }
  /// A warning if some of the text so far was no Unicode, and was taken for Windows-1252.
  [[nodiscard]] std::optional<std::string> encoding_warning() const;
  /// "file:line: ", which starts a message.
  [[nodiscard]] std::string locate(std::int64_t line) const;

 private:
  void fill();

  TextDecoder decoder_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::int64_t discarded_ = 0;
  bool is_last_ = false;
};

}  // namespace kinplace::detail
