#include "formats/csv/csv_header.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// How far to look ahead where the first rows leave a doubt.
constexpr int many_records = 1 << 16;

/// Whether the row is all numbers, or names something that the table names too.
bool belongs_to(const TitleRow& title, const std::vector<Cells>& table) {
  const auto is_in_table = [&table](std::string_view cell) {
    return !looks_like_number(cell) && std::ranges::any_of(table, [cell](const Cells& column) {
      return std::ranges::find(column, cell) != column.end();
    });
  };
  return std::ranges::all_of(title.cells, looks_like_number) ||
         std::ranges::any_of(title.cells, is_in_table);
}

}  // namespace

CsvHeader::CsvHeader(CsvReader& reader) : reader_(reader) {
  const std::vector<TitleRow> titles =
      reader.seek_table([&reader](std::span<const std::string_view> cells) {
        return header_rank(cells, reader.options());
      });
  if (!reader.next()) {
    throw InputError(fmt::format("{}: the file is empty; it needs a header row, and rows below it",
                                 reader.source().file_name()));
  }
  line_ = reader.line();
  names_.assign(reader.fields().begin(), reader.fields().end());
  if (reader.has_unnamed_row_numbers()) {
    names_.emplace(names_.begin());
  }
  padded_width_ = names_.size();
  // Spreadsheets pad every row to the widest cell that was ever touched.
  while (names_.back().empty()) {
    names_.pop_back();
  }
  named_count_ = std::ssize(names_) - std::ranges::count(names_, "");
  for (const std::string& name : names_) {
    parts_.emplace_back(name);
    reader.set_unit(parts_.size() - 1, parts_.back().unit);
  }
  claimed_.resize(names_.size());
  hints_.resize(names_.size());
  find_index_columns();
  check_titles(titles);
}

void CsvHeader::find_index_columns() {
  // Each time pandas reads a file back and saves it, it adds one, and names the last "Unnamed: 0".
  const std::vector<Cells> upcoming = reader_.upcoming();
  const auto is_index = [&](std::size_t column) {
    return (names_[column].empty() || names_[column].starts_with("Unnamed: ")) &&
           std::ranges::all_of(upcoming[column], [](std::string_view cell) {
             return parse_whole_number(cell).has_value();
           });
  };
  while (index_columns_ < names_.size() && is_index(index_columns_)) {
    claimed_[index_columns_++] = true;
  }
}

void CsvHeader::check_titles(std::span<const TitleRow> titles) const {
  const std::ptrdiff_t width = named_count();
  for (const TitleRow& title : titles) {
    if (width > 2 && std::ssize(title.cells) >= width &&
        std::ranges::any_of(title.cells, looks_like_number) &&
        belongs_to(title, reader_.upcoming(many_records))) {
      throw InputError(fmt::format(
          "{}this row looks like data, but the header is on line {}; move the header above it",
          reader_.source().locate(title.line), line_));
    }
  }
  reader_.warn_of_titles(titles);
}

std::optional<std::size_t> CsvHeader::claim_exact(std::string_view name) {
  std::optional<std::size_t> found;
  for (const std::size_t column : unclaimed()) {
    if (parts_[column].exact != name) {
      continue;
    }
    if (found) {
      reader_.fail(fmt::format("columns {} and {} are both named {}; rename or remove one",
                               *found + 1, column + 1, in_quotes(name)));
    }
    found = column;
    claimed_[column] = true;
  }
  return found;
}

std::vector<std::size_t> CsvHeader::similar(std::string_view name,
                                            std::string_view other_names) const {
  std::vector<std::size_t> columns;
  while (true) {
    columns = unclaimed();
    std::erase_if(columns, [&](std::size_t column) { return !parts_[column].is_among(name); });
    if (!columns.empty() || other_names.empty()) {
      return columns;
    }
    name = other_names.substr(0, other_names.find('|'));
    other_names.remove_prefix(std::min(name.size() + 1, other_names.size()));
  }
}

std::optional<std::size_t> CsvHeader::claim_similar(std::string_view name,
                                                    std::span<const std::size_t> columns) {
  if (columns.size() == 1) {
    claimed_[columns[0]] = true;
    reader_.warn(line_, fmt::format("reading the column {} as '{}'", list_of(columns), name));
    return columns[0];
  }
  note_hints(name, columns);
  return std::nullopt;
}

void CsvHeader::note_hints(std::string_view name, std::span<const std::size_t> rivals) {
  for (const std::size_t column : unclaimed()) {
    if (hints_[column].empty() &&
        (std::ranges::binary_search(rivals, column) || parts_[column].resembles(name))) {
      hints_[column] = name;
    }
  }
}

std::optional<std::size_t> CsvHeader::find(std::string_view name, std::string_view other_names) {
  const std::optional<std::size_t> column = claim_exact(name);
  return column ? column : claim_similar(name, similar(name, other_names));
}

std::optional<std::size_t> CsvHeader::find_numbers(std::string_view name,
                                                   std::string_view other_names) {
  if (const std::optional<std::size_t> column = claim_exact(name)) {
    return column;
  }
  return claim_similar(name, with_numbers(name, similar(name, other_names)));
}

std::vector<std::size_t> CsvHeader::with_numbers(std::string_view name,
                                                 const std::vector<std::size_t>& columns) const {
  std::vector<std::size_t> found;
  std::vector<Cells> upcoming;
  for (const int records : {100, many_records}) {
    if (found.empty() && !columns.empty()) {
      upcoming = reader_.upcoming(records);
      std::ranges::copy_if(columns, std::back_inserter(found), [&](std::size_t column) {
        return std::ranges::any_of(upcoming[column], looks_like_number);
      });
    }
  }
  if (!found.empty()) {
    return found;
  }
  for (const std::size_t column : columns) {
    const auto text = std::ranges::find_if_not(upcoming[column], marks_no_value);
    if (text != upcoming[column].end()) {
      reader_.warn(line_,
                   fmt::format("the column {} is not read as '{}', since {} is no plain number; to "
                               "use it, write numbers such as 12 or 0.5, with no unit",
                               in_quotes(names_[column]), name, in_quotes(*text)));
    } else if (!reader_.source().is_last() || reader_.source().text().size() > many_records) {
      found.push_back(column);  // its numbers may be out of sight
    }
  }
  return found;
}

std::size_t CsvHeader::require(std::string_view name, std::string_view example,
                               std::string_view other_names) {
  if (const std::optional<std::size_t> column = claim_exact(name)) {
    return *column;
  }
  const std::vector<std::size_t> columns = similar(name, other_names);
  if (columns.size() > 1) {
    reader_.fail(
        fmt::format("any of the columns {} could be the {}; rename the right one, as in {}",
                    list_of(columns), name, example));
  }
  if (columns.empty()) {
    std::vector<std::size_t> all(names_.size());
    std::iota(all.begin(), all.end(), 0);
    note_hints(name, {});
    const std::string_view advice =
        all.size() == 1 ? ", with commas, semicolons or tabs between the names" : "";
    reader_.fail(
        fmt::format("no column is named '{}', only {}; the file needs a header such as {}{}", name,
                    list_of(all), example, advice));
  }
  claimed_[columns[0]] = true;
  return columns[0];
}

std::size_t CsvHeader::require_id(std::string_view example) {
  const std::string chosen_key = ColumnName(reader_.options().id_column).key;
  return require("id", example, fmt::format("{} | {}", chosen_key, other_id_names));
}

std::optional<std::size_t> CsvHeader::chosen(std::string_view name, std::string_view role) {
  if (name.empty()) {
    return std::nullopt;
  }
  const std::vector<std::size_t> left = unclaimed();
  if (const std::optional<std::size_t> column = claim_exact(ColumnName(name).exact)) {
    return column;
  }
  reader_.fail(fmt::format("there is no column {} to take as the {}; choose among {}",
                           in_quotes(name), role,
                           left.empty() ? "the columns, each once" : list_of(left)));
}

std::vector<std::size_t> CsvHeader::unclaimed() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    if (!claimed_[column]) {
      columns.push_back(column);
    }
  }
  return columns;
}

std::string CsvHeader::list_of(std::span<const std::size_t> columns) const {
  constexpr std::size_t most_shown = 12;
  std::string list;
  for (const std::size_t column : columns.first(std::min(columns.size(), most_shown))) {
    list += list.empty() ? "" : ", ";
    list += names_[column].empty() ? "one with no name" : in_quotes(names_[column]);
    list += hints_[column].empty() ? "" : fmt::format(" (is it meant to be '{}'?)", hints_[column]);
  }
  return list + and_more(std::ssize(columns) - static_cast<std::int64_t>(most_shown) + 1);
}

std::optional<std::string> CsvHeader::unclaimed_warning(std::string_view known) const {
  const std::vector<std::size_t> columns = unclaimed();
  if (columns.empty()) {
    return std::nullopt;
  }
  return fmt::format("{}ignoring the column{} {}; those that count are {}",
                     reader_.source().locate(line_), columns.size() == 1 ? "" : "s",
                     list_of(columns), known);
}

void CsvHeader::require_empty_surplus(const CsvReader& reader) const {
  const auto surplus = reader.fields().subspan(names_.size());
  const auto value =
      std::ranges::find_if_not(surplus, [](std::string_view text) { return text.empty(); });
  if (value != surplus.end()) {
    reader.fail(fmt::format(
        "{} stands past the header's {} columns; put a value that holds the delimiter in quotes",
        in_quotes(*value), names_.size()));
  }
}

}  // namespace kinplace::detail
