// The part of CsvTable that finds the header and its columns.

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "partition/tables/csv_table.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Rates how likely a record is to be the header. A title or a row of data may contain one known
/// column name by chance, so only a record with two gets the best rank.
int rank_header(std::span<const std::string_view> cells, const TableLayout& layout,
                const ReadOptions& options) {
  std::vector<ColumnName> names;
  for (const std::string_view cell : cells) {
    if (!cell.empty()) {
      names.emplace_back(cell);
    }
  }
  bool is_exact = false;
  const auto is_there = [&](const ColumnRole& role) {
    const ColumnName chosen(role.name == "id"       ? options.id_column
                            : role.name == "parent" ? options.parent_column
                                                    : "");
    return std::ranges::any_of(names, [&](const ColumnName& name) {
      const bool is_own = name.key == role.name || name.exact == chosen.exact;
      is_exact = is_exact || is_own;
      return is_own || name.names(role);
    });
  };
  const auto required = std::ranges::count_if(layout.required, is_there);
  const auto known = required + std::ranges::count_if(layout.optional, is_there);
  if (required < std::ssize(layout.required) || known == 0) {
    return 0;
  }
  // NumPy writes its header as a comment, but a comment may also describe the header below it.
  if (names.size() == 1 || cells[0].starts_with('#')) {
    return is_exact || known > 1 ? 2 : 1;
  }
  return known > 1                                                    ? CsvReader::best_rank
         : is_exact && std::ranges::none_of(cells, looks_like_number) ? 4
                                                                      : 3;
}

}  // namespace

CsvTable::CsvTable(InputFile file, const ReadOptions& options, const TableLayout& layout)
    : CsvReader(std::move(file), options,
                [&](auto cells) { return rank_header(cells, layout, options); }),
      example_(layout.example) {
  if (!CsvReader::next() || sample().empty()) {
    refuse_line(file_name(), 1, "the file is empty; it needs a header row, and rows below it");
  }
  names_.assign(fields().begin(), fields().end());
  is_header_quoted_ = is_quoted(0);
  const auto rows = std::span(sample()).subspan(1);
  // R's write.table numbers its rows, and leaves that column out of the header.
  if (is_header_quoted_ && !rows.empty() && rows[0].cell(0) == "1" &&
      !rows[0].cell(names_.size()).empty()) {
    names_.emplace(names_.begin());
  }
  padded_width_ = names_.size();
  // Spreadsheets pad every row to the widest cell that was ever touched.
  while (names_.back().empty()) {
    names_.pop_back();
  }
  // Each time that pandas reads a file back and saves it, it adds a column of row numbers.
  bool is_index = true;
  for (const std::string& name : names_) {
    is_index = is_index && (name.empty() || name.starts_with("Unnamed: ")) &&
               std::ranges::all_of(rows, [column = parts_.size()](const Record& row) {
                 return row.cell(column).empty() || parse_whole_number(row.cell(column));
               });
    parts_.emplace_back(name);
    is_claimed_.push_back(is_index);
  }
}

void CsvTable::check_titles() const {
  const auto is_in_table = [this](const std::string& cell) {
    return !looks_like_number(cell) &&
           std::ranges::any_of(std::span(sample()).subspan(1),
                               [&](auto& row) { return std::ranges::count(row.cells, cell) > 0; });
  };
  for (const Record& title : titles()) {
    std::vector<std::string> cells = title.cells;
    std::erase(cells, "");
    if (cells.size() > 1 && !cells[0].starts_with('#') && !options().literal &&
        (std::ranges::all_of(cells, looks_like_number) ||
         std::ranges::any_of(cells, is_in_table)) &&
        title.cells.size() >= names_.size() && !title.cell(id_column_).empty() &&
        (names_.size() == 2 || cells.size() > 2)) {
      refuse_line(
          file_name(), title.line,
          fmt::format("this row may be data or a title, as the header is on line {}; move the "
                      "header above it, or give --literal to skip it",
                      line()));
    }
  }
  const auto first =
      std::ranges::find_if(titles(), [](auto& title) { return !is_remark(title.cells[0]); });
  if (first != titles().end()) {
    warn(first->line,
         fmt::format("skipping {} and all else above the header",
                     in_quotes(*std::ranges::max_element(first->cells, {}, &std::string::size))));
  }
}

std::vector<std::size_t> CsvTable::unclaimed() const {
  std::vector<std::size_t> columns(names_.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::erase_if(columns, [this](std::size_t column) { return is_claimed_[column]; });
  return columns;
}

std::string CsvTable::list_of(std::span<const std::size_t> columns) const {
  constexpr std::int64_t most_shown = 12;
  std::string list;
  for (const std::size_t column : columns.first(std::min(std::ssize(columns), most_shown))) {
    list += list.empty() ? "" : ", ";
    list += names_[column].empty() ? "one with no name" : in_quotes(names_[column]);
  }
  return list + and_more(std::ssize(columns) - most_shown + 1);
}

bool CsvTable::lacks_amounts(std::size_t column) const {
  bool is_certain = is_sample_whole();
  for (const Record& row : std::span(sample()).subspan(1)) {
    const std::string_view cell = row.cell(column);
    if (looks_like_amount(cell) || parse_number(cell)) {
      return false;
    }
    is_certain = is_certain || (!cell.empty() && !marks_no_value(cell));
  }
  return is_certain;
}

std::optional<std::size_t> CsvTable::find(const ColumnRole& role) {
  const auto having = [this](auto test) {
    std::vector<std::size_t> columns = unclaimed();
    std::erase_if(columns, [&](std::size_t column) { return !test(parts_[column]); });
    return columns;
  };
  std::vector<std::size_t> found = having([&](auto& name) { return name.exact == role.name; });
  const std::string tiers = fmt::format("|{}", role.other_names);
  for (std::string_view rest = tiers; found.empty() && !rest.empty();) {
    const ColumnRole tier{role.name, rest.substr(0, rest.find('|'))};
    rest.remove_prefix(std::min(tier.other_names.size() + 1, rest.size()));
    found = having([&](auto& name) { return name.names(tier); });
    if (role.kind == column::number && !tier.other_names.empty()) {
      std::erase_if(found, [this](std::size_t column) { return lacks_amounts(column); });
    }
  }
  if (found.size() > 1 && !(options().literal && role.kind == column::number)) {
    const bool has_flag = is_among(role.name, "id parent weight");
    fail(fmt::format(
        "any of the columns {} could be the {}; {}", list_of(found), role.name,
        has_flag ? fmt::format("choose one with --{}-column", role.name) : "rename all but one"));
  }
  roles_.emplace_back(role, found.size() == 1);
  if (found.size() != 1) {
    return std::nullopt;
  }
  is_claimed_[found[0]] = true;
  if (role.kind == column::number || role.name == "memory") {
    claim_numbers(found[0]);
  }
  return found[0];
}

std::size_t CsvTable::require(const ColumnRole& role) {
  if (const std::optional<std::size_t> column = find(role)) {
    return *column;
  }
  std::vector<std::size_t> all(names_.size());
  std::iota(all.begin(), all.end(), 0);
  fail(fmt::format("no column is named '{}', only {}; the file needs a header such as {}{}",
                   role.name, list_of(all), example_,
                   all.size() == 1 ? ", with commas, semicolons or tabs between the names" : ""));
}

std::size_t CsvTable::require_named(const ColumnRole& role, std::string_view name) {
  std::vector<std::size_t> found = unclaimed();
  std::erase_if(found, [this, exact = ColumnName(name).exact](std::size_t column) {
    return parts_[column].exact != exact;
  });
  if (found.size() != 1) {
    fail(fmt::format("there is {} column {} to take as the {}; choose among {}",
                     found.empty() ? "no" : "more than one", in_quotes(name), role.name,
                     list_of(unclaimed())));
  }
  is_claimed_[found[0]] = true;
  return found[0];
}

void CsvTable::claim_numbers(std::size_t column) {
  is_claimed_[column] = true;
  expect_numbers(column, 1);
}

void CsvTable::refuse_if_filled(std::size_t column, bool only_amounts, std::string advice) {
  if (!options().literal) {
    watched_.push_back({column, only_amounts, std::move(advice)});
  }
}

void CsvTable::start_rows(std::size_t id_column) {
  id_column_ = id_column;
  check_titles();
  take_units();
  for (const std::size_t column : unclaimed()) {
    for (const auto& [role, is_found] : roles_) {
      const bool is_number = role.kind == column::number;
      if (parts_[column].suggests(role) && !(is_number && (is_found || lacks_amounts(column)))) {
        const bool has_flag = is_among(role.name, "id weight");
        refuse_if_filled(
            column, is_number,
            fmt::format(
                "it may be meant as '{}', or be of no use here; {}, or give --literal to ignore it",
                role.name,
                has_flag ? fmt::format("name the right one with --{}-column", role.name)
                         : "rename it"));
      }
    }
  }
  for (const std::string& name : names_) {
    const auto first = static_cast<unsigned char>(name[0]);
    is_suspect_[first] = is_suspect_[first ^ ('a' - 'A')] = true;
  }
  is_suspect_['-'] = is_suspect_[':'] = is_suspect_['#'] = is_suspect_['`'] = is_suspect_['\x1A'] =
      true;
}

}  // namespace kinplace::detail
