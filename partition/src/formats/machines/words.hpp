#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// The parts of `text` between any of `marks`, without the empty ones.
[[nodiscard]] inline std::vector<std::string_view> split(std::string_view text,
                                                         std::string_view marks) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(marks));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    if (!part.empty()) {
      parts.push_back(part);
    }
  }
  return parts;
}

/// A line of a hostfile, up to its comment.
[[nodiscard]] inline std::string_view without_comment(std::string_view line) {
  return line.substr(0, std::min(line.find('#'), line.find("//")));
}

}  // namespace kinplace::detail
