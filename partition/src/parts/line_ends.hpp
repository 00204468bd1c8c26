#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "partition/text/fields.hpp"

namespace kinplace::detail {

/// Returns the size of `text` up to and with its last character that is among `marks`, or 0. It
/// never ends between a carriage return and a line feed, even if the latter is not yet read.
[[nodiscard]] inline std::size_t size_through_last(std::string_view text,
                                                   std::string_view marks = "\n\r") {
  return text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0)).find_last_of(marks) + 1;
}

/// Counts the LFs, CRLFs and CRs in a text that does not end within a CRLF.
[[nodiscard]] inline std::int64_t count_line_ends(std::string_view text) {
  std::int64_t count = count_line_feeds(text) + (text.ends_with('\r') ? 1 : 0);
  for (std::size_t at = std::min(text.find('\r'), text.size()); at + 1 < text.size(); ++at) {
    count += static_cast<int>(text[at] == '\r') & static_cast<int>(text[at + 1] != '\n');
  }
  return count;
}

}  // namespace kinplace::detail
