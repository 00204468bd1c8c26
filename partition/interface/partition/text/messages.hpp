#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// Returns `text` with control characters and invalid UTF-8 written as \xNN, safe for a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// Returns a name from the user's file for a message: printable, and without its middle if long.
[[nodiscard]] std::string abridged(std::string_view name);

/// Returns abridged(name) in single quotes.
[[nodiscard]] std::string in_quotes(std::string_view name);

/// Formats a size exactly, in the unit that is shortest: "1.5 GiB", "8 GB", "1234567 bytes".
[[nodiscard]] std::string in_bytes(std::int64_t bytes);

/// Returns " (and 3 more)" for a total of 4, and "" for a total of 1.
[[nodiscard]] std::string and_more(std::int64_t total);

/// Returns "file:line: ", the prefix of a message.
[[nodiscard]] std::string locate(std::string_view file_name, std::int64_t line);

/// Throws the InputError "file:line: cause".
[[noreturn]] void refuse_line(std::string_view file_name, std::int64_t line,
                              std::string_view cause);

}  // namespace kinplace::detail
