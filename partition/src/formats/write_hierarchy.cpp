#include <string>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "formats/hierarchy_formats.hpp"
#include "formats/writers/document.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace {
namespace {

const detail::HierarchyFormat& choose_format(const std::filesystem::path& path,
                                             const WriteOptions& options) {
  const detail::HierarchyFormat* format =
      options.format.empty() ? detail::format_of_path(path) : &detail::format_named(options.format);
  if (format == nullptr || format->write == nullptr) {
    throw InputError(fmt::format(
        "cannot write {}: {}; choose one of {} (--to)", detail::printable(path.native()),
        format == nullptr ? "its name tells no format"
                          : fmt::format("{} files are only read", format->title),
        detail::writable_format_names()));
  }
  return *format;
}

}  // namespace

std::int64_t write_hierarchy(const std::filesystem::path& path, const Hierarchy& hierarchy,
                             const WriteOptions& options) {
  const detail::HierarchyFormat& format = choose_format(path, options);
  if (hierarchy.entity_count() == 0) {
    throw InputError("the hierarchy has no entities, so no file of it could be read");
  }
  detail::Document document{.has_raw_ids = options.raw_ids};
  format.write(hierarchy, document);
  const std::vector<detail::Loss>& losses = document.losses;
  if (!losses.empty() && !options.lossy) {
    std::string list;
    for (const detail::Loss& loss : losses) {
      list += (list.empty() ? "" : "; ") + loss.describe();
    }
    throw InputError(fmt::format(
        "cannot write {}: {} would lose {}; choose another format, or allow that (--lossy)",
        detail::printable(path.native()), format.title, list));
  }
  detail::OutputFile file(path);
  file.write(document.text);
  file.commit();
  for (const detail::Loss& loss : losses) {
    if (options.on_warning) {
      options.on_warning(fmt::format("{}: {} loses {}: {}", detail::printable(path.native()),
                                     format.title, loss.describe(), loss.instead));
    }
  }
  return document.marked_ids;
}

}  // namespace kinplace
