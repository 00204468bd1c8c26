#include "formats/csv/matrix_csv.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/csv/csv_reader.hpp"
#include "formats/fields.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

std::span<const std::string_view> without_padding(std::span<const std::string_view> fields) {
  while (!fields.empty() && fields.back().empty()) {
    fields = fields.first(fields.size() - 1);
  }
  return fields;
}

/// The numbers of a row that has only spaces between them, or none.
std::vector<double> spaced_numbers(std::span<const std::string_view> fields) {
  std::vector<double> numbers;
  const Cells words = fields.size() == 1 ? split_words(fields[0]) : Cells();
  for (const std::string_view word : words) {
    const std::optional<double> value = parse_number(word);
    if (!value || words.size() == 1) {
      return {};
    }
    numbers.push_back(*value);
  }
  return numbers;
}

/// As in ,0,1,2: the column of row labels has no name.
bool is_frame_header(std::span<const std::string_view> fields) {
  return fields.size() > 1 && fields[0].empty() && std::ranges::count(fields, "") == 1;
}

int first_row_rank(std::span<const std::string_view> padded) {
  const std::span<const std::string_view> fields = without_padding(padded);
  const bool has_numbers = !fields.empty() && std::ranges::all_of(fields, looks_like_number);
  return has_numbers || is_frame_header(fields) || !spaced_numbers(fields).empty() ? best_rank : 0;
}

void skip_titles(CsvReader& reader) {
  const std::vector<TitleRow> titles = reader.seek_table(first_row_rank);
  for (const TitleRow& title : titles) {
    if (std::ranges::any_of(title.cells, looks_like_number)) {
      const auto word = std::ranges::find_if_not(title.cells, looks_like_number);
      throw InputError(fmt::format("{}{} is no number; a matrix holds a bare number in every cell",
                                   reader.source().locate(title.line),
                                   in_quotes(word == title.cells.end() ? "" : *word)));
    }
  }
  reader.warn_of_titles(titles);
}

void append_row(CsvReader& reader, std::size_t first_column, std::vector<double>& elements) {
  const std::span<const std::string_view> fields = without_padding(reader.fields());
  if (const std::vector<double> numbers = spaced_numbers(fields); !numbers.empty()) {
    elements.insert(elements.end(), numbers.begin(), numbers.end());
    return;
  }
  for (std::size_t column = first_column; column < fields.size(); ++column) {
    const std::optional<double> value = reader.number(column);
    if (!value) {
      reader.fail(fmt::format("{} is no number; a matrix holds a bare number in every cell",
                              in_quotes(fields[column])));
    }
    elements.push_back(*value);
  }
}

/// pandas names columns 0, 1, 2 and so on, and nothing tells that from a row of numbers.
void warn_of_counting_row(const CsvReader& reader) {
  const std::span<const std::string_view> fields = without_padding(reader.fields());
  std::int64_t next = 0;
  const auto counts_on = [&next](std::string_view field) {
    return parse_whole_number(field) == next++;
  };
  if (fields.size() > 1 && std::ranges::all_of(fields, counts_on)) {
    reader.warn(reader.line(), "this row counts from 0; if it numbers the columns, remove it");
  }
}

}  // namespace

CsvMatrix read_matrix_csv(const std::filesystem::path& path, const ReadOptions& options) {
  CsvReader reader(path, options);
  skip_titles(reader);
  CsvMatrix matrix{.file_name = reader.source().file_name()};
  if (!reader.next()) {
    return matrix;
  }
  warn_of_counting_row(reader);
  const bool has_labels = is_frame_header(without_padding(reader.fields()));
  for (bool has_row = !has_labels || reader.next(); has_row; has_row = reader.next()) {
    if (is_remark(reader.field(0))) {
      continue;
    }
    append_row(reader, has_labels ? 1 : 0, matrix.elements);
    const std::int64_t count = std::ssize(matrix.elements) - matrix.rows * matrix.cols;
    if (matrix.rows++ > 0 && count != matrix.cols) {
      reader.fail(
          fmt::format("this row has {} numbers and the first has {}; the rows must be alike", count,
                      matrix.cols));
    }
    matrix.cols = count;
  }
  return matrix;
}

}  // namespace kinplace::detail
