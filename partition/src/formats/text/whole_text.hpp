#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// What must end within max_line_size bytes.
enum class TextUnit { line, word };

/// All of a text file, as UTF-8. Throws InputError.
[[nodiscard]] std::string read_whole_text(InputFile file, const ReadOptions& options,
                                          TextUnit unit = TextUnit::line);

/// All of a file whose entries end in `end`, as the bytes that they are. Throws InputError.
[[nodiscard]] std::string read_whole_bytes(InputFile& file, char end);

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Removes the first word and the white space before it from `text`. Empty if there is none.
std::string_view take_word(std::string_view& text);

/// Whether `word` is one of `list`, which has spaces between its words.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);

/// "file:line: ", which starts a message.
[[nodiscard]] std::string locate(std::string_view file_name, std::int64_t line);

/// Throws the InputError "file:line: cause".
[[noreturn]] void refuse_line(std::string_view file_name, std::int64_t line,
                              std::string_view cause);

}  // namespace kinplace::detail
