#include "formats/whole_text.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/text_window.hpp"
#include "formats/warnings.hpp"

namespace kinplace::detail {

std::string read_whole_text(InputFile file, const ReadOptions& options) {
  std::string text;
  text.reserve(file.known_size());
  TextWindow window(std::move(file));
  do {
    text += window.text();
    window.consume_to(window.end());
  } while (!window.is_last() && window.extend());
  warn(options, window.encoding_warning());
  return text;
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
