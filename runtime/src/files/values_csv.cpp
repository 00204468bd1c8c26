#include "files/values_csv.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/csv/id_field.hpp"
#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// Whether a column that starts so holds remarks or labels, and not numbers gone wrong.
bool holds_words(const Cells& cells) {
  const auto is_word = [](std::string_view cell) {
    const bool has_digit_early = cell.substr(0, 4).find_first_of("0123456789") < 4;
    const char first = static_cast<char>(cell[0] | ' ');
    return !parse_number(cell) && ((first >= 'a' && first <= 'z') || !has_digit_early);
  };
  return std::ranges::all_of(cells, is_word) && !std::ranges::all_of(cells, marks_no_value);
}

}  // namespace

ValuesCsv::ValuesCsv(const std::filesystem::path& path, const Hierarchy& hierarchy,
                     const ReadOptions& options)
    : hierarchy_(hierarchy),
      reader_(path, options),
      header_(reader_),
      id_column_(header_.require_id("id,mass,charge")),
      rows_(reader_, header_, id_column_),
      lookup_(hierarchy),
      seen_(hierarchy.entity_count()) {
  const std::vector<Cells> upcoming = reader_.upcoming();
  for (std::size_t column = 0; column < header_.names().size(); ++column) {
    if (column == id_column_ || header_.is_row_index(column)) {
      continue;
    }
    if (header_.names()[column].empty()) {
      // Spreadsheets pad rows with empty columns; next() refuses one that holds anything.
      unnamed_columns_.push_back(column);
    } else if (holds_words(upcoming[column])) {
      reader_.warn(reader_.line(), fmt::format("ignoring the column {}, which holds no numbers",
                                               in_quotes(header_.names()[column])));
    } else {
      columns_.push_back(column);
    }
  }
  if (columns_.empty()) {
    reader_.fail(
        "there is no column beside id with numbers; add one for each value, as in id,mass,charge");
  }
}

std::vector<std::string> ValuesCsv::names() const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const std::size_t column : columns_) {
    names.push_back(header_.names()[column]);
  }
  return names;
}

std::optional<EntityIndex> ValuesCsv::next(std::span<double> row) {
  const std::optional<EntityIndex> entity = next_entity();
  if (!entity) {
    require_all_seen();
    return std::nullopt;
  }
  for (const std::size_t column : unnamed_columns_) {
    if (!reader_.field(column).empty()) {
      reader_.fail(fmt::format("column {} holds {} but has no name; name it, or remove it",
                               column + 1, in_quotes(reader_.field(column))));
    }
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::optional<double> value = reader_.number(columns_[i]);
    if (!value) {
      const std::string_view text = reader_.field(columns_[i]);
      reader_.fail(fmt::format("{} of {} is {}; every column but id must hold a number",
                               in_quotes(header_.names()[columns_[i]]),
                               in_quotes(hierarchy_.name(*entity)),
                               text.empty() ? "missing" : in_quotes(text)));
    }
    row[i] = *value;
  }
  return entity;
}

std::optional<EntityIndex> ValuesCsv::next_entity() {
  while (rows_.next()) {
    const std::string_view id = reader_.field(id_column_);
    if (const std::optional<EntityIndex> entity = find_by_field(lookup_, id)) {
      if (seen_[*entity]) {
        reader_.fail(
            fmt::format("{} has values a second time; keep one of its rows", in_quotes(id)));
      }
      seen_[*entity] = true;
      return entity;
    }
    if (!rows_.skip_total(id)) {
      reader_.fail(no_such_entity(hierarchy_, id) + "; correct the id, or remove the row");
    }
  }
  return std::nullopt;
}

void ValuesCsv::require_all_seen() const {
  const auto first = std::find(seen_.begin(), seen_.end(), false);
  if (first != seen_.end()) {
    throw InputError(fmt::format(
        "{}: values are missing for {}{}; give every entity a row", reader_.source().file_name(),
        in_quotes(hierarchy_.name(static_cast<EntityIndex>(first - seen_.begin()))),
        and_more(std::count(first, seen_.end(), false))));
  }
}

}  // namespace kinplace::detail
