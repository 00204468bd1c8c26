// How text stays text in a shell script and in a DAGMan file.
#pragma once

#include <string>
#include <string_view>

namespace kinplace::app {

/// Whether `text` is one or more ASCII letters, digits and `marks`, and does not start like a flag.
[[nodiscard]] bool is_plain_word(std::string_view text, std::string_view marks);

[[nodiscard]] inline bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}

/// `text` with `escape` before each of `letters`.
[[nodiscard]] std::string escaped(std::string_view text, std::string_view letters,
                                  std::string_view escape);

/// One word for any POSIX shell. Throws InputError for a NUL, which no argument can hold.
[[nodiscard]] std::string sh_word(std::string_view text);

/// The same for bash, on one line, so that no scheduler finds a directive or a DOS line end in it.
[[nodiscard]] std::string bash_word(std::string_view text);

/// A name or path as one word of a DAGMan command. Throws InputError where none can hold it.
[[nodiscard]] std::string dag_word(std::string_view text);

}  // namespace kinplace::app
