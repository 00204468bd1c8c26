#include "rollup/values_csv.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "partition/entity_table.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Tells whether the first rows show a column of text. One that is empty so far is a column of
/// values, unless its name says otherwise.
bool holds_text(const CsvTable& table, std::size_t column) {
  const auto rows = std::span(table.sample()).subspan(1);
  const auto is_number = [&](const Record& row) {
    return looks_like_amount(row.cell(column)) || parse_number(row.cell(column));
  };
  const auto is_word = [&](const Record& row) {
    return !row.cell(column).empty() && !marks_no_value(row.cell(column));
  };
  return std::ranges::none_of(rows, is_number) &&
         (std::ranges::any_of(rows, is_word) ||
          is_among(table.name_of(column).key,
                   "note notes remark remarks comment comments description label name"));
}

class ValuesReader {
 public:
  ValuesReader(const ReadOptions& options, Over over) : options_(options), over_(over) {}

  std::size_t claim(CsvTable& table) {
    const std::size_t id_column = require_id_column(table);
    const std::vector<std::size_t> others = table.unclaimed();
    has_row_per_link_ = std::ranges::any_of(
        others, [&](std::size_t column) { return is_parent(table.name_of(column)); });
    columns_.clear();
    for (const std::size_t column : others) {
      consider(table, column);
    }
    if (columns_.empty()) {
      table.fail(
          "there is no column beside id with numbers; add one for each value, as in "
          "id,mass,charge");
    }
    values_ = {.cells = Table(0, std::ssize(columns_))};
    for (const std::size_t column : columns_) {
      values_.names.push_back(table.names()[column]);
    }
    is_whole_.assign(columns_.size(), 1);
    digests_.clear();
    rows_ = 0;
    return id_column;
  }

  void read_row(CsvTable& table, std::string_view id) {
    if (rows_ == values_.cells.rows()) {
      values_.cells.resize(rows_ + rows_ / 4 + 1);
    }
    const std::span<double> row = values_.cells.row(rows_);
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      row[at] = read_cell(table, at, id);
    }
    if (has_row_per_link_) {
      digests_.push_back(XXH3_64bits(row.data(), row.size_bytes()));
    }
    ++rows_;
  }

  /// Collective.
  ParsedValues finish(EntityTable& rows) {
    using Repeat = EntityTable::Repeat;
    std::vector<EntityIndex> entities = rows.entities();
    const std::vector<Repeat> repeats = rows.find_repeats(std::move(digests_));
    for (std::size_t row = 0; row < entities.size(); ++row) {
      entities[row] = repeats[row] == Repeat::none ? entities[row] : not_found;
    }
    // A row whose cells could not be read comes last, and keeps its own error.
    const auto read = std::span(repeats).first(std::min<std::size_t>(rows_, repeats.size()));
    if (const auto again = std::ranges::find(read, Repeat::different); again != read.end()) {
      const auto row = static_cast<EntityIndex>(again - read.begin());
      rows.refuse(row, fmt::format("{} has values a second time; keep one of its rows",
                                   in_quotes(rows.id(row))));
    }
    rows.finish();
    values_.cells.resize(rows_);
    for (Index column = 0; column < std::ssize(is_whole_); ++column) {
      if (is_whole_[column] != 0) {
        values_.whole_columns.push_back(column);
      }
    }
    return {std::move(values_), std::move(entities)};
  }

 private:
  [[nodiscard]] bool is_parent(const ColumnName& name) const {
    return (name.names(column::parent) && name.key != "dependencies") ||
           (!options_.parent_column.empty() && name.key == ColumnName(options_.parent_column).key);
  }

  void consider(CsvTable& table, std::size_t column) {
    // The file may be the hierarchy itself. Its parents and labels are not values, even if numeric.
    const ColumnName& name = table.name_of(column);
    if (has_row_per_link_ &&
        (is_parent(name) || (name.key == "quantity" && over_ == Over::upward) ||
         is_among(name.key, "pin together apart needs command"))) {
      return;
    }
    if (name.key == "dependencies" && !options_.literal && !table.lacks_amounts(column)) {
      table.refuse_if_filled(column, true,
                             "it may hold values or parents; give --literal to sum it, or name it "
                             "with --parent-column");
    } else if (table.names()[column].empty() || holds_text(table, column)) {
      table.refuse_if_filled(
          column, true,
          "it has no name, or holds words further up; name it, and put only numbers in it");
    } else {
      columns_.push_back(column);
      table.claim_numbers(column);
    }
  }

  double read_cell(CsvTable& table, std::size_t at, std::string_view id) {
    const std::string_view text = table.field(columns_[at]);
    if (const std::optional<std::int64_t> count =
            text.size() < 16 ? parse_whole_number(text) : std::nullopt) {
      return static_cast<double>(*count);
    }
    const std::optional<double> value = text.empty() ? std::nullopt : table.number(columns_[at]);
    if (!value && !text.empty() && !marks_no_value(text)) {
      table.fail(fmt::format("{} of {} is {}; give a number, or leave the cell empty",
                             in_quotes(table.names()[columns_[at]]), in_quotes(id),
                             in_quotes(text)));
    }
    values_.has_empty_cells |= !value;
    if (value && is_whole_[at] != 0 &&
        (*value != std::trunc(*value) || text.find_first_of("eEnN") != std::string_view::npos ||
         text.ends_with(".0"))) {
      is_whole_[at] = 0;
    }
    return value.value_or(no_value);
  }

  const ReadOptions& options_;
  Over over_;
  bool has_row_per_link_ = false;
  std::vector<std::size_t> columns_;
  Values values_;
  Index rows_ = 0;
  /// Whether all of a column's cells so far are written as whole numbers.
  std::vector<char> is_whole_;
  /// A hash of each row's values, kept only if the file has a row per link and may repeat them.
  std::vector<std::uint64_t> digests_;
};

}  // namespace

ParsedValues parse_values(SharedFile& file, const Hierarchy& block, const ReadOptions& options,
                          Over over) {
  ValuesReader reader(options, over);
  EntityTable rows(file, block, options, {{column::id}, {column::parent}, "id,mass,charge"});
  rows.read({.claim = [&](CsvTable& table) { return reader.claim(table); },
             .read_row = [&](CsvTable& table, std::string_view id,
                             EntityIndex) { reader.read_row(table, id); }});
  return reader.finish(rows);
}

}  // namespace kinplace::detail
