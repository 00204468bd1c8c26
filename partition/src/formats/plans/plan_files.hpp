#pragma once

#include <filesystem>

#include "partition/text/fields.hpp"
#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// Tells whether the name ends in .part, .part.K or .epart.K, as the output of METIS does.
[[nodiscard]] inline bool is_partition_file(const std::filesystem::path& path) {
  const std::filesystem::path plain = is_named_compressed(path) ? path.stem() : path;
  const std::string extension = format_extension(plain);
  const bool ends_in_count = !extension.empty() && parse_whole_number(extension.substr(1));
  return is_among(ends_in_count ? format_extension(plain.stem()) : extension, ".part .epart");
}

/// Returns the header line of a plan that is written to `path`.
[[nodiscard]] inline std::string plan_header(const std::filesystem::path& path) {
  return std::string("id") + delimiter_for(path) + "node\n";
}

}  // namespace kinplace::detail
