#include "formats/text/whole_text.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/text/text_window.hpp"
#include "formats/warnings.hpp"
#include "model/input_limits.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// Collects a file, but stops at a run of over max_line_size bytes with none of `ends`.
class BoundedText {
 public:
  BoundedText(const InputFile& file, std::string_view ends, std::string_view unit)
      : file_name_(file.name()), ends_(ends), unit_(unit) {
    text_.reserve(std::min<std::int64_t>(file.known_size(), 1 << 30));  // a file may be all holes
  }

  /// `piece` is itself within the limit.
  void append(std::string_view piece) {
    const std::size_t first = std::min(piece.find_first_of(ends_), piece.size());
    if (run_ + first > max_line_size) {
      refuse_line(file_name_, 1 + std::ranges::count(text_, '\n'),
                  fmt::format("this {} is longer than {}; split it, or check the file's format",
                              unit_, in_bytes(max_line_size)));
    }
    run_ = first == piece.size() ? run_ + first : piece.size() - piece.find_last_of(ends_) - 1;
    text_ += piece;
  }

  [[nodiscard]] std::string take() && { return std::move(text_); }

 private:
  std::string file_name_;
  std::string_view ends_;
  std::string_view unit_;
  std::string text_;
  std::size_t run_ = 0;
};

}  // namespace

std::string read_whole_text(InputFile file, const ReadOptions& options, TextUnit unit) {
  BoundedText text = unit == TextUnit::line ? BoundedText(file, "\n\r", "line")
                                            : BoundedText(file, "\n\r\t ,;\"}", "word");
  TextWindow window(std::move(file));
  do {
    text.append(window.text());
    window.consume_to(window.end());
  } while (!window.is_last() && window.extend());
  warn(options, window.encoding_warning());
  return std::move(text).take();
}

std::string read_whole_bytes(InputFile& file, char end) {
  BoundedText bytes(file, {&end, 1}, "line");
  std::string piece(std::size_t{1} << 16, '\0');
  while (const std::size_t count = file.read(piece)) {
    bytes.append({piece.data(), count});
  }
  return std::move(bytes).take();
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char letter) {
                                return letter == '\n' || letter == '\r';
                              }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view white = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(white), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(white));
  text.remove_prefix(word.size());
  return word;
}

bool is_among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (take_word(list) == word) {
      return true;
    }
  }
  return false;
}

std::string locate(std::string_view file_name, std::int64_t line) {
  return fmt::format("{}:{}: ", file_name, line);
}

void refuse_line(std::string_view file_name, std::int64_t line, std::string_view cause) {
  throw InputError(locate(file_name, line).append(cause));
}

}  // namespace kinplace::detail
