#include "rollup/matrix_csv.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "partition/tables/csv_reader.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/name_hash.hpp"

namespace kinplace::detail {
namespace {

using Cells = std::vector<std::string>;

/// Returns a row's cells without trailing empty ones. A row with no delimiter is split at spaces.
template <class Fields>
Cells cells_of(const Fields& fields) {
  Cells cells(fields.begin(), fields.end());
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  const std::vector<std::string_view> words =
      split_words(cells.size() == 1 ? cells[0] : std::string_view());
  return words.size() > 1 ? Cells(words.begin(), words.end()) : cells;
}

/// Scores a row for CsvReader's format detection: best if all numbers, after an optional label.
int rank_row(std::span<const std::string_view> fields) {
  const Cells cells = cells_of(fields);
  const bool has_label = fields.size() > 1 && cells.size() > 1 && !fields[1].empty();
  return !cells.empty() && !is_remark(fields[0]) &&
                 std::all_of(cells.begin() + (has_label ? 1 : 0), cells.end(), looks_like_number)
             ? CsvReader::best_rank
             : 0;
}

/// Returns whether the names only number the columns, as 0,1,2 and V1,V2,V3 do.
bool count_up(const Cells& names, std::int64_t first) {
  return std::ranges::all_of(names, [&first](const std::string& name) {
    return parse_whole_number(
               std::string_view(name).substr(name.find_last_not_of("0123456789") + 1)) == first++;
  });
}

class MatrixReader {
 public:
  MatrixReader(const std::filesystem::path& path, const ReadOptions& options,
               const Cells& value_names)
      : reader_(InputFile(path, options), options, rank_row), value_names_(value_names) {
    for (const std::string& name : value_names) {
      column_named_.try_emplace(lookalike_key(name), column_named_.size());
    }
  }

  CsvMatrix read() {
    CsvMatrix matrix{.file_name = reader_.file_name()};
    if (reader_.sample().empty() || cells_of(reader_.sample()[0].cells).empty()) {
      return matrix;
    }
    find_header();
    while (reader_.next()) {
      if (reader_.line() > header_.line && !is_remark(reader_.field(0))) {
        append_row(matrix);
      }
    }
    if (!header_.cells.empty() && !value_names_.empty() && !reader_.options().literal) {
      order_by_name(matrix);
    }
    return matrix;
  }

 private:
  [[nodiscard]] bool names_a_value(const std::string& cell) const {
    return column_named_.contains(lookalike_key(cell));
  }

  [[nodiscard]] std::ptrdiff_t count_value_names(const Cells& cells) const {
    return std::ranges::count_if(cells,
                                 [this](const std::string& cell) { return names_a_value(cell); });
  }

  /// Uses `title` as the header if it names values, or has a cell for each of `width` columns.
  void consider_title(const Record& title, std::size_t width) {
    Cells written = title.cells;
    written[0].erase(0,
                     written[0].find_first_not_of("# "));  // NumPy writes its header as a comment
    const Cells cells = cells_of(written);
    const bool is_row = !title.cell(1).empty() && !is_remark(title.cells[0]);
    const bool is_named = count_value_names(cells) > 0;
    const bool fits = cells.size() == width || cells.size() + 1 == width;
    if (is_row && (is_named ? !fits : std::ranges::any_of(cells, looks_like_number))) {
      refuse_word(title.line, *std::ranges::min_element(cells, {}, looks_like_number));
    }
    if (fits && (is_named || (is_row && count_value_names(header_.cells) == 0))) {
      header_ = {title.line, cells};
    }
  }

  void find_header() {
    const Record& top = reader_.sample()[0];
    const Cells first = cells_of(top.cells);
    for (const Record& title : reader_.titles()) {
      consider_title(title, first.size());
    }
    header_ = first[0].empty() ? Record{top.line, first} : header_;
    Cells& names = header_.cells;
    const bool may_be_names =
        (first[0] == "0" && count_up(first, 0)) || count_value_names(first) == std::ssize(first);
    if (names.empty() && may_be_names && reader_.sample().size() > 1 &&
        !reader_.options().literal) {
      refuse_line(reader_.file_name(), top.line,
                  "this row may name the columns, as pandas does, or belong to the matrix; remove "
                  "a header, or give --literal to keep the row");
    }
    has_labels_ =
        !names.empty() && (names[0].empty() || !looks_like_number(first[0]) ||
                           (names.size() < first.size() && first.size() != value_names_.size()));
    if (has_labels_ && names.size() == first.size()) {
      names.erase(names.begin());
    }
    for (std::size_t column = has_labels_ ? 1 : 0; column < first.size(); ++column) {
      reader_.expect_numbers(column, 0);
    }
  }

  void append_row(CsvMatrix& matrix) {
    const Cells cells = cells_of(reader_.fields());
    const bool is_spaced = reader_.field(0) != cells[0];
    for (std::size_t column = has_labels_ ? 1 : 0; column < cells.size(); ++column) {
      const std::optional<double> value =
          is_spaced ? parse_number(cells[column]) : reader_.number(column);
      if (!value) {
        refuse_word(reader_.line(), cells[column]);
      }
      matrix.elements.push_back(*value);
    }
    are_rows_values_ =
        are_rows_values_ && has_labels_ && !looks_like_number(cells[0]) && names_a_value(cells[0]);
    const std::int64_t count = std::ssize(matrix.elements) - matrix.rows * matrix.cols;
    if (matrix.rows++ > 0 && count != matrix.cols) {
      reader_.fail(
          fmt::format("this row has {} numbers and the first has {}; the rows must be alike", count,
                      matrix.cols));
    }
    matrix.cols = count;
  }

  void order_by_name(CsvMatrix& matrix) const {
    const Cells& names = header_.cells;
    std::vector<std::size_t> places;
    for (const std::string& name : names) {
      if (names_a_value(name)) {
        places.push_back(column_named_.at(lookalike_key(name)));
      }
    }
    const bool is_numbered = places.empty() && !are_rows_values_ &&
                             (names.size() == 1 || count_up(names, 0) || count_up(names, 1));
    if (is_numbered || names == value_names_ || std::ssize(value_names_) != matrix.cols) {
      return;  // the caller refuses a matrix of another width
    }
    if (std::ssize(std::set(places.begin(), places.end())) != matrix.cols) {
      refuse_line(reader_.file_name(), header_.line,
                  fmt::format("the columns {} are not those of the values, {}; name them alike, or "
                              "give --literal to match them by position",
                              abridged(fmt::format("{}", fmt::join(names, ", "))),
                              abridged(fmt::format("{}", fmt::join(value_names_, ", ")))));
    }
    const std::vector<double> given = matrix.elements;
    for (std::size_t at = 0; at < given.size(); ++at) {
      matrix.elements[at - at % places.size() + places[at % places.size()]] = given[at];
    }
  }

  [[noreturn]] void refuse_word(std::int64_t line, std::string_view cell) const {
    refuse_line(reader_.file_name(), line,
                in_quotes(cell) + " is no number; a matrix holds a bare number in every cell");
  }

  CsvReader reader_;
  const Cells& value_names_;
  NameMap<std::size_t> column_named_;
  /// The names of the columns of numbers, if the file has any.
  Record header_;
  bool has_labels_ = false;
  /// Whether every row is labelled with a value's name, which suggests a transposed matrix.
  bool are_rows_values_ = true;
};

}  // namespace

CsvMatrix read_matrix_csv(const std::filesystem::path& path, const ReadOptions& options,
                          const std::vector<std::string>& value_names) {
  return MatrixReader(path, options, value_names).read();
}

}  // namespace kinplace::detail
