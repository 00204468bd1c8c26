#include "export/quoting.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "common/library.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {

bool is_plain_word(std::string_view text, std::string_view marks) {
  const auto is_plain = [marks](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || marks.find(letter) != std::string_view::npos;
  };
  return !text.empty() && !text.starts_with('-') && std::ranges::all_of(text, is_plain);
}

std::string escaped(std::string_view text, std::string_view letters, std::string_view escape) {
  std::string result;
  for (const char letter : text) {
    result.append(letters.find(letter) == std::string_view::npos ? "" : escape) += letter;
  }
  return result;
}

std::string sh_word(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(
        fmt::format("{} has a NUL byte, which no shell can hold; remove it", in_quotes(text)));
  }
  const std::size_t dashes = std::min(text.find_first_not_of('-'), text.size());
  return is_plain_word(text.substr(dashes), "_./:,@%+-") ? std::string(text)
                                                         : "'" + escaped(text, "'", "'\\'") + "'";
}

std::string bash_word(std::string_view text) {
  std::string word;
  for (const char letter : sh_word(text)) {
    word +=
        is_control(letter) ? fmt::format(R"('$'\x{:02x}'')", int{letter}) : std::string(1, letter);
  }
  return word;
}

std::string dag_word(std::string_view text) {
  if (std::ranges::any_of(text, is_control) || text.find_first_of("\"\\") != std::string::npos) {
    throw InputError(fmt::format(
        "a DAGMan file cannot hold {}, which has a quote, a backslash or a control character; "
        "rename it",
        in_quotes(text)));
  }
  return text.find_first_of(" '") == std::string::npos && !text.starts_with('#')
             ? std::string(text)
             : fmt::format("\"{}\"", text);
}

}  // namespace kinplace::app
