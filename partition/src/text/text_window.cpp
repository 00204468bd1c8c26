#include "partition/text/text_window.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Refuses a file that is not text, and returns the size of its byte-order marks.
std::size_t start_text(InputFile& file) {
  const std::string_view start = file.start();
  if (start.starts_with("PK\3\4")) {
    refuse_line(
        file.name(), 1,
        "the file is a workbook or zip archive; save the sheet as CSV, or unpack the archive");
  }
  if (start.substr(0, std::min(start.find('\n'), start.size()) + 2).find('\0') !=
      std::string_view::npos) {
    refuse_line(file.name(), 1,
                "the file is not UTF-8 text; save it as such, or name its encoding, as in "
                "--encoding utf-16");
  }
  file.set_encoding("UTF-8");
  std::size_t marks = 0;
  while (file.start().substr(marks).starts_with(byte_order_mark)) {
    marks += byte_order_mark.size();
  }
  return marks;
}

}  // namespace

TextWindow::TextWindow(InputFile file) : file_(std::move(file)) {
  const std::size_t marks = start_text(file_);
  static_cast<void>(extend());
  begin_ = marks;
}

TextWindow::TextWindow(InputFile part, Part) : file_(std::move(part)) {
  buffer_[0] = '\n';
}

bool TextWindow::extend() {
  const std::size_t size = end_ - begin_;
  if (size >= max_line_size) {
    return false;
  }
  std::memmove(buffer_.data(), begin(), size);
  discarded_ += std::exchange(begin_, 0);
  if (size == buffer_.size() - 1) {
    buffer_.resize(2 * size + 1);
  }
  end_ = size + file_.read({buffer_.data() + size, buffer_.size() - 1 - size});
  is_last_ = end_ < buffer_.size() - 1;
  buffer_[end_] = '\n';
  return true;
}

double TextWindow::progress() const {
  const auto size = static_cast<double>(file_.known_size());
  return size > 0 ? std::min(static_cast<double>(offset()) / size, 1.0) : 0;
}

std::string read_whole_text(InputFile file, TextUnit unit) {
  const std::string_view ends = unit == TextUnit::line   ? "\n\r"
                                : unit == TextUnit::word ? "\n\r\t ,;\"}"
                                                         : std::string_view("\n\0", 2);
  const std::size_t marks = unit == TextUnit::entry ? 0 : start_text(file);
  std::string text;
  text.reserve(std::min<std::int64_t>(file.known_size(), 1 << 30));  // the file may be sparse
  std::string buffer(std::size_t{1} << 16, '\0');
  for (std::size_t run = 0; const std::size_t count = file.read(buffer);) {
    const std::string_view piece(buffer.data(), count);
    const std::size_t first = std::min(piece.find_first_of(ends), count);
    if (run + first > max_line_size) {
      refuse_line(file.name(), 1 + std::ranges::count(text, '\n'),
                  fmt::format("this {} is longer than {}; split it, or check the file's format",
                              unit == TextUnit::word ? "word" : "line", in_bytes(max_line_size)));
    }
    run = first == count ? run + count : count - piece.find_last_of(ends) - 1;
    text += piece;
  }
  text.erase(0, marks);
  return text;
}

std::string read_whole_bytes(InputFile file, TextUnit unit) {
  file.set_encoding("bytes");
  return read_whole_text(std::move(file), unit);
}

}  // namespace kinplace::detail
