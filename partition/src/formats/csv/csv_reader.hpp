#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/csv/csv_preview.hpp"
#include "formats/csv/decimal_mark.hpp"
#include "formats/text/text_window.hpp"

namespace kinplace::detail {

using Cells = std::vector<std::string_view>;

/// Streams the records of a CSV file (RFC 4180) in bounded memory. The delimiter is a comma,
/// semicolon, tab or bar. Lines end in LF, CRLF or CR, and blanks around a field are dropped unless
/// they are in quotes. Every failure is an InputError.
class CsvReader {
 public:
  explicit CsvReader(InputFile file, ReadOptions options = {});

  /// Skips to the record that find_layout chooses, and returns the titles above it. It must not
  /// follow next(). Without it, the first line sets the delimiter.
  [[nodiscard]] std::vector<TitleRow> seek_table(const RowRank& rank);

  /// Moves to the next record that has a field with something in it. False at the end.
  [[nodiscard]] bool next();

  /// Valid until the next record.
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  /// Empty where the record has no such column.
  [[nodiscard]] std::string_view field(std::size_t column) const {
    return column < fields_.size() ? fields_[column] : std::string_view("");
  }
  [[nodiscard]] bool is_quoted(std::size_t column) const {
    return std::ranges::count(quoted_columns_, column) > 0;
  }
  /// A field as parse_number reads it, but with the file's decimal mark, and perhaps marks between
  /// thousands. See DecimalMark.
  [[nodiscard]] std::optional<double> number(std::size_t column);
  /// The same for parse_memory. A bare number is in the column's unit, if it has one.
  [[nodiscard]] std::optional<std::int64_t> memory(std::size_t column);
  void set_unit(std::size_t column, std::string unit);

  /// By column, the filled cells of the next records, as far as those are in memory. It has one
  /// column more than this record, and is valid until the next.
  [[nodiscard]] std::vector<Cells> upcoming(int most_records = 100) const;
  /// Whether the next record has one field more than this, and starts with the "1" that R's
  /// write.table puts before its first row.
  [[nodiscard]] bool has_unnamed_row_numbers() const;

  /// The line, from 1, on which the record starts.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const TextWindow& source() const { return window_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  /// Passes "file:line: text" to the options.
  void warn(std::int64_t line, std::string_view text) const;
  void warn_of_titles(std::span<const TitleRow> titles) const;
  /// Throws "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  /// The quick way for the usual record. False, with nothing consumed, if it has a field in quotes
  /// or between blanks, has another field count than the last, or reaches the window's end.
  bool scan_bare_record();
  /// False if the window ends before the record is known to.
  bool scan_record();
  /// These add the field at `at` and return what follows it, or null if the window ends first.
  char* scan_plain_field(char* at);
  char* scan_quoted_field(char* at);
  [[nodiscard]] char* skip_blanks(char* at) const;
  /// Counts the lines inside quoted fields and undoubles their quotes.
  void finish_quoted_fields();
  void set_delimiter(char delimiter);
  void finish();

  TextWindow window_;
  ReadOptions options_;
  char delimiter_ = ',';
  std::array<bool, 256> ends_field_{};
  /// By byte: whether a field that starts or ends with it may be in quotes or between blanks.
  std::array<bool, 256> needs_care_{};
  std::vector<std::string_view> fields_;
  std::vector<std::size_t> quoted_columns_;
  std::int64_t line_ = 0;
  std::int64_t next_line_ = 1;
  DecimalMark decimal_mark_;
  std::vector<std::string> units_;
  bool has_finished_ = false;
};

}  // namespace kinplace::detail
