#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace kinplace::test {

struct Parser {
  /// The parser's name, which is also that of its folder under inputs/.
  std::string_view name;
  /// Reads the file, or throws InputError to refuse it. Any other exception is a bug.
  void (*read)(const std::filesystem::path& file);
};

[[nodiscard]] std::span<const Parser> parsers();

/// Returns whether the parser accepts `bytes`, read from a file named "input" in a scratch folder.
bool accepts(const Parser& parser, std::string_view bytes);

}  // namespace kinplace::test
