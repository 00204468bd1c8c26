#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

#include "partition/inputs.hpp"

namespace kinplace::detail {

/// Returns the format with this name or extension (any case, dot optional). Throws InputError.
[[nodiscard]] const HierarchyFormat& format_named(std::string_view name);

/// Returns the format that the file's name implies, or null.
[[nodiscard]] const HierarchyFormat* format_of_path(const std::filesystem::path& path);

/// Returns "csv, dot, ...", for a message.
[[nodiscard]] std::string writable_format_names();

}  // namespace kinplace::detail
