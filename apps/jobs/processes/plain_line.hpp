#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kinplace::app {

/// Returns the words of a shell line that only names a program and plain words, and otherwise
/// nothing. Starting the program directly, as make does, saves a third of a job's start.
[[nodiscard]] std::vector<std::string> words_of_plain_line(std::string_view line);

}  // namespace kinplace::app
