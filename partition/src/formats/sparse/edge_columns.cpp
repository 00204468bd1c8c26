#include "formats/sparse/edge_columns.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "formats/sparse/edge_rows.hpp"
#include "partition/tables/column_names.hpp"
#include "partition/tables/decimal_mark.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

constexpr std::string_view weight_keys = "weight weights w";

/// Returns the first column whose name is one of `keys`, which are written as ColumnName::key.
std::optional<std::size_t> column_among(std::span<const std::string_view> cells,
                                        std::string_view keys) {
  const auto found = std::ranges::find_if(
      cells, [keys](std::string_view cell) { return is_among(ColumnName(cell).key, keys); });
  return found == cells.end() ? std::nullopt : std::optional<std::size_t>(found - cells.begin());
}

/// Returns the column with this header, in any letter case.
std::optional<std::size_t> column_named(std::span<const std::string_view> cells,
                                        std::string_view name) {
  const auto found = std::ranges::find(
      cells, ColumnName(name).exact, [](std::string_view cell) { return ColumnName(cell).exact; });
  return name.empty() || found == cells.end() ? std::nullopt
                                              : std::optional<std::size_t>(found - cells.begin());
}

/// Finds the header, if any. It names the ends or the weight, or has words above two numbers.
EdgeColumns find_edge_ends(const EdgeRows& first, const EdgeRows& second,
                           std::string_view weight_name) {
  const auto cells = first.fields();
  const auto source = column_among(cells, "source sourceid src from fromid fromnode fromnodeid");
  const auto target =
      column_among(cells, "target targetid dst dest destination to toid tonode tonodeid");
  const auto weight = weight_name.empty() || weight_name == "none"
                          ? column_among(cells, weight_keys)
                          : column_named(cells, weight_name);
  const std::size_t start = cells[0].empty() ? 1 : 0;  // pandas and R leave row numbers unnamed
  const bool is_above_numbers =
      looks_like_number(second.field(start)) && looks_like_number(second.field(start + 1));
  EdgeColumns columns{.header = {}, .count = cells.size(), .weight = {}};
  if ((source && target) || (std::ranges::none_of(cells, looks_like_number) &&
                             (is_above_numbers || weight >= start + 2))) {
    columns.header.assign(cells.begin(), cells.end());
    columns.source = source && target ? *source : start;
    columns.target = source && target ? *target : start + 1;
  }
  return columns;
}

std::size_t chosen_edge_weight(const EdgeRows& first, const EdgeColumns& columns,
                               const std::string& name) {
  const auto named = columns.header.empty() ? std::nullopt : column_named(first.fields(), name);
  const std::size_t column = named.value_or(parse_whole_number(name).value_or(0) - 1);
  if (column >= columns.count || column == columns.source || column == columns.target) {
    first.fail(
        fmt::format("--weight-column {} is no column of edge weights; give its header, or "
                    "its number from 1",
                    in_quotes(name)));
  }
  return column;
}

}  // namespace

EdgeColumns find_edge_columns(std::string_view text, std::string_view file_name,
                              const ReadOptions& options) {
  EdgeRows first(text, file_name);
  EdgeRows second(text, file_name);
  if (!first.next()) {
    first.fail("the file has no edges; it needs lines such as 'a b'");
  }
  static_cast<void>(second.next() && second.next());
  EdgeColumns columns = find_edge_ends(first, second, options.weight_column);
  const std::size_t further =
      columns.count - std::min<std::size_t>(columns.count, first.field(0).empty() ? 3 : 2);
  if (options.weight_column == "none" || further == 0) {
    return columns;
  }
  if (!options.weight_column.empty()) {
    columns.weight = chosen_edge_weight(first, columns, options.weight_column);
  } else if (!columns.header.empty()) {
    columns.weight = column_among(first.fields(), weight_keys);
  } else if (further == 1) {
    columns.weight = 2;
  }
  if (!columns.weight) {
    first.fail(
        "a column after the two ends may be the edges' weight; give --weight-column with "
        "its header or its number from 1, or --weight-column none");
  }
  return columns;
}

}  // namespace kinplace::detail
