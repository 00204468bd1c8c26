#include "formats/text/text_window.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/input_limits.hpp"

namespace kinplace::detail {
namespace {

constexpr std::size_t first_size = std::size_t{1} << 17;

void require_text(std::string_view start, const std::string& file_name) {
  if (start.starts_with("PK\3\4")) {
    throw InputError(fmt::format(
        "{}: the file is a workbook or zip archive; save the sheet as CSV, or unpack the archive",
        file_name));
  }
  if (start.substr(0, start.find('\n')).find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{}: the file is not UTF-8 text; save it as such, plain or compressed with gzip or xz",
        file_name));
  }
}

}  // namespace

TextWindow::TextWindow(InputFile file) : decoder_(std::move(file)), buffer_(first_size + 1) {
  fill();
  require_text(text(), file_name());
  while (text().starts_with(byte_order_mark)) {
    begin_ += byte_order_mark.size();
  }
}

void TextWindow::fill() {
  const std::size_t room = buffer_.size() - 1 - end_;
  const std::size_t count = decoder_.read({end(), room});
  is_last_ = count < room;
  end_ += count;
  buffer_[end_] = '\n';
}

bool TextWindow::extend() {
  const std::size_t size = end_ - begin_;
  if (size >= max_line_size) {
    return false;
  }
  std::memmove(buffer_.data(), begin(), size);
  discarded_ += static_cast<std::int64_t>(begin_);
  begin_ = 0;
  end_ = size;
  if (size == buffer_.size() - 1) {
    buffer_.resize(2 * size + 1);
  }
  fill();
  return true;
}

double TextWindow::progress() const {
  const auto consumed = static_cast<double>(discarded_) + static_cast<double>(begin_);
  const std::int64_t size = decoder_.file().known_size();
  return size > 0 ? std::min(consumed / static_cast<double>(size), 1.0) : 0;
}

std::optional<std::string> TextWindow::encoding_warning() const {
  if (!decoder_.has_guessed()) {
    return std::nullopt;
  }
  return file_name() +
         ": the text is not UTF-8, so it is read as Windows-1252; if names come out wrong, save it "
         "as UTF-8";
}

std::string TextWindow::locate(std::int64_t line) const {
  return fmt::format("{}:{}: ", file_name(), line);
}

}  // namespace kinplace::detail
