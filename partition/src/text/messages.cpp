#include "partition/text/messages.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <kinplace/partition/score.hpp>

#include "partition/text/line_error.hpp"

namespace kinplace::detail {
namespace {

bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// Tells whether `code` is a control character, or an invisible mark that may reorder a line.
bool is_unprintable(std::int32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF;
}

/// Returns the byte length of the first character of `text` if it is printable, or else 0.
std::size_t printable_length(std::string_view text) {
  std::int32_t code = 0;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
  return length < 0 || is_unprintable(code) ? 0 : length;
}

/// Steps back from `at` so that a cut there splits no character.
std::size_t character_start(std::string_view text, std::size_t at) {
  for (int step = 0; step < 3 && is_continuation(text[at]); ++step) {
    --at;
  }
  return at;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (const std::size_t length = printable_length(text); length > 0) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
      text.remove_prefix(1);
    }
  }
  return result;
}

std::string abridged(std::string_view name) {
  // Both ends are kept, because paths and generated names often differ only at the end.
  constexpr std::size_t kept = 48;
  if (name.size() <= 2 * kept + 3) {
    return printable(name);
  }
  return printable(name.substr(0, character_start(name, kept))) + "..." +
         printable(name.substr(character_start(name, name.size() - kept)));
}

std::string in_quotes(std::string_view name) {
  return fmt::format("'{}'", abridged(name));
}

std::string in_bytes(std::int64_t bytes) {
  constexpr std::string_view prefixes = "KMGTP";
  std::string shortest = fmt::format("{} bytes", bytes);
  for (const std::int64_t base : {1024, 1000}) {
    std::int64_t unit = 1;
    for (const char prefix : prefixes) {
      unit *= base;
      if (bytes >= unit && bytes % unit * 100 % unit == 0) {
        const Decimal figure{bytes / unit * 100 + bytes % unit * 100 / unit, 2};
        std::string text =
            fmt::format("{} {}{}B", figure.to_string(),
                        base == 1000 && prefix == 'K' ? 'k' : prefix, base == 1024 ? "i" : "");
        shortest = text.size() <= shortest.size() ? std::move(text) : shortest;
      }
    }
  }
  return shortest;
}

std::string and_more(std::int64_t total) {
  return total > 1 ? fmt::format(" (and {} more)", total - 1) : std::string();
}

std::string locate(std::string_view file_name, std::int64_t line) {
  return fmt::format("{}:{}: ", file_name, line);
}

void refuse_line(std::string_view file_name, std::int64_t line, std::string_view cause) {
  throw LineError(locate(file_name, line).append(cause), line);
}

}  // namespace kinplace::detail
