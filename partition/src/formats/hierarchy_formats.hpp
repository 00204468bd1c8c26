#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

#include "partition/inputs.hpp"

namespace kinplace::detail {

/// The format of that name or extension, in any case and with or without a dot. Throws InputError.
[[nodiscard]] const HierarchyFormat& format_named(std::string_view name);

/// The format that a file's name tells, or null.
[[nodiscard]] const HierarchyFormat* format_of_path(const std::filesystem::path& path);

/// "csv, dot, ...", for a message.
[[nodiscard]] std::string writable_format_names();

}  // namespace kinplace::detail
