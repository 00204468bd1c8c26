#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

struct Document;

/// A way to store a hierarchy in a file.
struct HierarchyFormat {
  /// As options and flags give it.
  std::string_view name;
  /// As messages give it.
  std::string_view title;
  /// With spaces between them.
  std::string_view extensions;
  Hierarchy (*read)(InputFile, const ReadOptions&);
  /// Null where a file needs what no hierarchy has, such as submit files.
  void (*write)(const Hierarchy&, Document&);
};

/// The format of that name or extension, in any case and with or without a dot. Throws InputError.
[[nodiscard]] const HierarchyFormat& format_named(std::string_view name);

/// The format that a file's name tells, or null.
[[nodiscard]] const HierarchyFormat* format_of_path(const std::filesystem::path& path);

struct HierarchyFile {
  InputFile file;
  const HierarchyFormat& format;
};

/// Opens a file and finds its format, as read_hierarchy does. Throws InputError.
[[nodiscard]] HierarchyFile open_hierarchy(const std::filesystem::path& path,
                                           const ReadOptions& options);

/// "csv, dot, ...", for a message.
[[nodiscard]] std::string writable_format_names();

}  // namespace kinplace::detail
