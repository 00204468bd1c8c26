#pragma once

#include <string>
#include <string_view>

namespace kinplace::app {

/// Returns whether `text` is one or more ASCII letters, digits and `marks`, with no leading '-'.
[[nodiscard]] bool is_plain_word(std::string_view text, std::string_view marks);

[[nodiscard]] inline bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}

/// Returns `text` with `escape` inserted before each character that is in `letters`.
[[nodiscard]] std::string escaped(std::string_view text, std::string_view letters,
                                  std::string_view escape);

/// Quotes one word for any POSIX shell. Throws InputError for a NUL, which no argument can hold.
[[nodiscard]] std::string sh_word(std::string_view text);

/// Quotes one word for bash on a single line, so no scheduler sees a directive or a CRLF in it.
[[nodiscard]] std::string bash_word(std::string_view text);

/// Quotes a name or path as one word of a DAGMan command. Throws InputError if that is impossible.
[[nodiscard]] std::string dag_word(std::string_view text);

}  // namespace kinplace::app
