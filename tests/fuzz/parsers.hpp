#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace kinplace::test {

struct Parser {
  /// Also that of its folder under inputs/.
  std::string_view name;
  /// Throws InputError to refuse the file. Any other exception is a finding.
  void (*read)(const std::filesystem::path& file);
};

[[nodiscard]] std::span<const Parser> parsers();

/// Whether the parser takes `bytes`. It reads them from a file named "input" in a scratch folder.
bool accepts(const Parser& parser, std::string_view bytes);

}  // namespace kinplace::test
