// The part of CsvTable that tells data rows from comments, totals, units and repeated headers.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/tables/csv_table.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

namespace {

bool is_rule(std::span<const std::string_view> cells) {
  return std::ranges::count_if(cells, [](std::string_view cell) { return cell.size() > 1; }) > 1 &&
         std::ranges::all_of(cells, [](std::string_view cell) {
           return cell.find_first_not_of("-:") == std::string_view::npos;
         });
}

}  // namespace

bool is_total_label(std::string_view text) {
  text.remove_suffix(text.ends_with(':') ? 1 : 0);
  // Excel labels a subtotal "North Total".
  const std::string_view word = text.substr(text.rfind(' ') + 1);
  return word.size() <= 9 &&
         is_among(lower_case(word), word == text ? "total totals subtotal sub-total sum" : "total");
}

bool CsvTable::holds_data(const std::function<bool()>& is_data) {
  if (!options().literal) {
    // DOS puts the byte 1A at the end of files that it joins.
    if (fields().size() == 1 && !is_quoted(0) && (is_remark(field(0)) || field(0) == "\x1A")) {
      return false;
    }
    // SQL tools and Markdown draw a rule below the header.
    if (is_rule(fields()) && sample().size() > 1 && line() == sample()[1].line) {
      return false;
    }
    if (repeats_header() && !(is_data && is_data())) {
      if (!std::ranges::equal(names_, fields().first(std::min(names_.size(), fields().size())), {},
                              lower_case, lower_case)) {
        fail("this row repeats the header in another order; give the joined files one order");
      }
      return false;
    }
  }
  check_unnamed_cells();
  if (!field(id_column_).empty() || options().literal) {
    return true;
  }
  if (std::ranges::any_of(fields(), is_total_label)) {
    warn(line(), "skipping this row of totals, which has no id");
    return false;
  }
  if (line() == line_of_units_) {
    warn(line(), "this row has no id and no numbers, so it is taken for a row of units");
  }
  return line() != line_of_units_;
}

bool CsvTable::repeats_header() const {
  const std::string_view id = field(id_column_);
  const auto is_id = [id](const std::string& name) {
    return name.size() == id.size() && lower_case(name) == lower_case(id);
  };
  const auto sorted = [](const auto& cells) {
    std::vector<std::string> lowered(cells.size());
    std::ranges::transform(cells, lowered.begin(), lower_case);
    std::erase(lowered, "");
    std::sort(lowered.begin(), lowered.end());
    return lowered;
  };
  return std::ranges::any_of(names_, is_id) && sorted(names_) == sorted(fields());
}

/// Stores the units if there is a row of them: right below the header, with words above numbers.
void CsvTable::take_units() {
  if (sample().size() < 2 || options().literal || !sample()[1].cell(id_column_).empty()) {
    return;
  }
  const std::vector<std::string_view> cells(sample()[1].cells.begin(), sample()[1].cells.end());
  if (is_rule(cells) || (cells.size() == 1 && is_remark(cells[0])) ||
      std::ranges::any_of(cells, is_total_label)) {
    return;
  }
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (!cells[column].empty() &&
        (column >= names_.size() || looks_like_amount(cells[column]) || lacks_amounts(column))) {
      return;
    }
  }
  for (std::size_t column = 0; column < std::min(cells.size(), names_.size()); ++column) {
    parts_[column].unit =
        cells[column].empty() ? parts_[column].unit : ColumnName(cells[column]).key;
  }
  line_of_units_ = sample()[1].line;
}

/// Checks cells past the last named column. Notes are allowed, but not the tail of a split value.
void CsvTable::check_unnamed_cells() {
  for (std::size_t column = names_.size(); column < fields().size(); ++column) {
    const std::string_view cell = field(column);
    const bool follows_data =
        column == names_.size() && is_claimed_.back() && !field(column - 1).empty();
    const bool may_be_cut_off = follows_data && !options().literal &&
                                looks_like_number(cell) == looks_like_number(field(column - 1));
    if (!cell.empty() && (column >= padded_width_ || may_be_cut_off)) {
      fail(fmt::format(
          "{} stands past the header's {} columns; put a value that holds the delimiter in "
          "quotes, or name its column",
          in_quotes(cell), names_.size()));
    }
    if (!cell.empty() && line_of_notes_ == 0) {
      line_of_notes_ = line();
      warn(line(), fmt::format("ignoring {} and all else in the last columns, which have no name",
                               in_quotes(cell)));
    }
  }
}

void CsvTable::check_watched() {
  for (const auto& [column, only_amounts, advice] : watched_) {
    const std::string_view cell = field(column);
    if (unread_cell_.empty() && !cell.empty() && !marks_no_value(cell) &&
        (!only_amounts || looks_like_amount(cell))) {
      unread_cell_ =
          fmt::format("{}the column {} holds {}, but is not read: {}", locate(file_name(), line()),
                      list_of({&column, 1}), in_quotes(cell), advice);
    }
  }
}

void CsvTable::finish() const {
  if (!unread_cell_.empty()) {
    throw InputError(unread_cell_);
  }
  if (const std::vector<std::size_t> left = unclaimed(); !left.empty()) {
    warn(sample()[0].line,
         fmt::format("ignoring the column{} {}", left.size() == 1 ? "" : "s", list_of(left)));
  }
}

}  // namespace kinplace::detail
