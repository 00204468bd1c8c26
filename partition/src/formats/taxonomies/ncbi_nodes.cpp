// Reads nodes.dmp of NCBI's taxonomy, whose lines start with "taxon | parent | rank |".
#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/taxonomies/named_links.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

std::string_view take_dump_field(std::string_view& row) {
  const std::string_view field = row.substr(0, row.find('|'));
  row.remove_prefix(field.size() + (field.size() < row.size() ? 1 : 0));
  return trimmed(field);
}

void read_taxa(std::string_view text, std::string_view file_name, NamedLinks& links) {
  for (std::int64_t line = 1; !text.empty(); ++line) {
    const std::string_view whole = take_line(text);
    std::string_view row = trimmed(whole);
    if (row.empty() || row.starts_with('#')) {
      continue;
    }
    const std::string_view taxon = take_dump_field(row);
    const std::string_view parent = take_dump_field(row);
    // The lines of merged.dmp have two taxa as well, but nothing after them.
    if (!parse_whole_number(taxon) || !parse_whole_number(parent) || row.empty()) {
      std::string shown(whole);
      std::ranges::replace(shown, '\t', ' ');
      refuse_line(file_name, line,
                  fmt::format("{} is not 'taxon | parent | rank |' with two numbers; of the "
                              "taxonomy's files, give nodes.dmp",
                              in_quotes(shown)));
    }
    links.add_parent(parent, line);
    links.end_record(taxon, line);
  }
}

}  // namespace

Hierarchy read_ncbi_nodes(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  NamedLinks links(file_name, true);
  read_taxa(read_whole_text(std::move(file)), file_name, links);
  if (!links.has_records()) {
    refuse_line(file_name, 1, "the file is empty; it needs lines of 'taxon | parent | rank |'");
  }
  return std::move(links).finish(options);
}

}  // namespace kinplace::detail
