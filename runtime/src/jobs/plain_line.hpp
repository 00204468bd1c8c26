#pragma once

#include <string>
#include <vector>

namespace kinplace::detail {

/// If `arguments` give the shell a line that only names a program and plain words, those; else
/// nothing. Starting the program directly, as make does, saves a third of a job's start.
[[nodiscard]] std::vector<std::string> words_of_plain_line(
    const std::vector<std::string>& arguments);

}  // namespace kinplace::detail
