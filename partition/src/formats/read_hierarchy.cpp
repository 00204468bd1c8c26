#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/du/du_entries.hpp"
#include "formats/graphs/dot_lexer.hpp"
#include "formats/hierarchy_formats.hpp"
#include "model/draft.hpp"
#include "partition/dag_lines.hpp"
#include "partition/tables/column_names.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Tells whether the text has a header with id and parent, which marks it as CSV by content.
bool starts_with_id_and_parent(std::string_view text) {
  text = trimmed(text);
  std::string header = lower_case(take_line(text));
  if (header.find_first_of(",;\t") == std::string::npos || header.starts_with('{') ||
      header.starts_with('#')) {
    return false;
  }
  std::erase_if(header, [](char letter) { return letter == ' ' || letter == '"'; });
  std::ranges::replace_if(header, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
  return is_among("id", header) && is_among("parent", header);
}

bool starts_like_metis(std::string_view text) {
  std::string_view header = take_line(text);
  while (!text.empty() && header.starts_with('%')) {
    header = take_line(text);
  }
  return split_words(header).size() > 1 &&
         std::ranges::all_of(std::array{header, take_line(text)}, [](std::string_view line) {
           return line.find_first_not_of("0123456789 ") == std::string_view::npos;
         });
}

/// Tells whether lines start with a size and a tab: `du -ak *` of plain files, or a bare table.
bool starts_with_sizes(std::string_view text) {
  const auto has_size = [](std::string_view line) {
    const std::size_t tab = line.find('\t');
    return tab != std::string_view::npos && parse_whole_number(line.substr(0, 1)) &&
           parse_memory(line.substr(0, tab));
  };
  return has_size(take_line(text)) && (text.empty() || has_size(take_line(text)));
}

/// Returns the format that a banner, a stanza or a separator of its own marks, or "".
std::string_view format_by_mark(std::string_view text) {
  const std::string_view first = take_line(text);
  if (lower_case(first).starts_with("%%matrixmarket")) {
    return "mtx";
  }
  if (first.starts_with("format-version:") || first == "[Term]") {
    return "obo";
  }
  const std::vector<std::string_view> cells = split(first, "\t");
  if (cells.size() > 4 && cells[1] == "|" && cells[3] == "|" && parse_whole_number(cells[0])) {
    return "ncbi";
  }
  // SNAP names the columns in the last line of its opening comment.
  for (std::string_view line = first; line.starts_with('#'); line = take_line(text)) {
    if (line.starts_with("# FromNodeId")) {
      return "edges";
    }
  }
  return "";
}

std::string_view format_of_text(std::string_view text, std::string_view file_name) {
  const std::string_view start = trimmed(text);
  if (const std::string_view marked = format_by_mark(start); !marked.empty()) {
    return marked;
  }
  if (start.starts_with("<?xml") || start.starts_with("<!") || start.starts_with("<graphml")) {
    return "graphml";
  }
  if (start.starts_with('{') && trimmed(start.substr(1)).starts_with('"')) {
    return "wfformat";
  }
  if (starts_like_dot(text)) {
    return "dot";
  }
  if (starts_like_dag(text)) {
    return "dagman";
  }
  if (starts_like_du_listing(text)) {
    return "du";
  }
  if (starts_like_metis(text)) {
    throw InputError(
        fmt::format("{}: the file starts like both METIS and hMETIS, or an edge list; give its "
                    "format as metis, "
                    "hmetis or edges (--format), or name it *.graph, *.hgr or *.edges",
                    file_name));
  }
  if (starts_with_sizes(text)) {
    throw InputError(fmt::format(
        "{}: the rows start with numbers and have no header; for a listing from du give --format "
        "du, for an edge list --format edges, and for a table add a header such as "
        "id,parent,weight",
        file_name));
  }
  return "csv";
}

const HierarchyFormat& find_format(InputFile& file) {
  const HierarchyFormat* by_name = format_of_path(file.path());
  if (by_name != nullptr && is_among(by_name->name, "csv metis hmetis")) {
    return *by_name;
  }
  if (has_nul_ended_entries(file.start())) {
    return format_named("du");
  }
  const std::string_view text =
      file.start().substr(file.start().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (starts_with_id_and_parent(text)) {
    return format_named("csv");
  }
  return by_name != nullptr ? *by_name : format_named(format_of_text(text, file.name()));
}

/// Refuses column options for a format without columns. Ignoring them would give a wrong plan.
void refuse_columns(const HierarchyFormat& format, const ReadOptions& options,
                    std::string_view file_name) {
  // An edge list has a column for its one weight, and OBO's relations stand for a parent column.
  const bool names_weight = (!options.weight_column.empty() && format.name != "edges") ||
                            !options.further_weight_columns.empty();
  const bool names_parent = !options.parent_column.empty() && format.name != "obo";
  const std::string_view column = !options.id_column.empty() ? "an id"
                                  : names_parent             ? "a parent"
                                  : names_weight && !is_among(format.name, "dot graphml")
                                      ? "a weight"
                                      : "";
  if (format.name != "csv" && !column.empty()) {
    throw InputError(
        fmt::format("{}: {} column is named, but {} {} file has none; leave that out", file_name,
                    column, is_among(format.name, "edges obo ncbi") ? "an" : "a", format.title));
  }
}

void require_distinct_weights(const ReadOptions& options) {
  require_weight_count(std::ssize(options.further_weight_columns) + 1);
  std::set<std::string> names{ColumnName(options.weight_column).exact};
  for (const std::string& name : options.further_weight_columns) {
    if (name.empty() || !names.insert(ColumnName(name).exact).second) {
      throw InputError(fmt::format("the weight column {} is {}; name each weight once",
                                   in_quotes(name), name.empty() ? "no name" : "named twice"));
    }
  }
}

}  // namespace

HierarchyFile open_hierarchy(const std::filesystem::path& path, const ReadOptions& options) {
  // Check the format's name first, since opening a pipe may block.
  const auto* forced = options.format.empty() ? nullptr : &format_named(options.format);
  require_distinct_weights(options);
  InputFile file(path, options);
  const HierarchyFormat& format = forced != nullptr ? *forced : find_format(file);
  refuse_columns(format, options, file.name());
  return {std::move(file), format};
}

BlockOrWhole read_block(const Peers& peers, const std::filesystem::path& path,
                        const ReadOptions& options, bool with_quantities) {
  std::optional<HierarchyFile> opened;
  if (peers.is_root()) {
    opened.emplace(open_hierarchy(path, options));
  }
  const HierarchyFormat& format =
      format_named(*peers.first(std::optional<std::string>(opened ? opened->format.name : "")));
  with_quantities = with_quantities && format.name == "csv";
  if (!with_quantities && (peers.is_alone() || !is_among(format.name, "csv metis hmetis"))) {
    return opened ? std::optional(format.read(std::move(opened->file), options)) : std::nullopt;
  }
  SharedFile file(peers, [&] { return std::move(opened->file); });
  if (!with_quantities && file.is_small()) {
    return opened ? std::optional(format.read(file.open_start(), options)) : std::nullopt;
  }
  return format.name == "csv"     ? read_csv_block(file, options, with_quantities)
         : format.name == "metis" ? read_metis_block(file, options)
                                  : read_hmetis_block(file, options);
}

}  // namespace detail

Hierarchy read_hierarchy(const std::filesystem::path& path, const ReadOptions& options) {
  auto [file, format] = detail::open_hierarchy(path, options);
  return format.read(std::move(file), options);
}

}  // namespace kinplace
