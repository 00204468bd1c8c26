#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// `text` with control characters and invalid UTF-8 written as \xNN, so that a terminal shows it
/// and does not obey it.
[[nodiscard]] std::string printable(std::string_view text);

/// A name from the user's file as messages show it: printable, and without its middle if long.
[[nodiscard]] std::string abridged(std::string_view name);

/// The same in single quotes.
[[nodiscard]] std::string in_quotes(std::string_view name);

/// An exact size, in the largest unit that keeps it short: "1.5 GiB", "8 GB", "1234567 bytes".
[[nodiscard]] std::string in_bytes(std::int64_t bytes);

/// " (and 3 more)" for a total of 4, and nothing for 1.
[[nodiscard]] std::string and_more(std::int64_t total);

/// "file:line: ", which starts a message.
[[nodiscard]] std::string locate(std::string_view file_name, std::int64_t line);

/// Throws the InputError "file:line: cause".
[[noreturn]] void refuse_line(std::string_view file_name, std::int64_t line,
                              std::string_view cause);

}  // namespace kinplace::detail
