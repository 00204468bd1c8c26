#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "partition/tables/decimal_mark.hpp"
#include "partition/tables/record_splitter.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {

/// A copy of a CSV record that is not blank.
struct Record {
  std::int64_t line = 0;
  std::vector<std::string> cells{};

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// Tells whether a row that starts with this field is a comment or a Markdown code fence.
[[nodiscard]] bool is_remark(std::string_view first_field);

/// Streams the records of a CSV file in bounded memory. Every failure is an InputError.
class CsvReader {
 public:
  /// A function that rates how likely a record is to start the table, from 0 to best_rank.
  using Rank = std::function<int(std::span<const std::string_view> fields)>;
  static constexpr int best_rank = 5;

  /// Finds the table's first record among the first 200, and with it the delimiter: a comma,
  /// semicolon, tab or `|`. The first call of next() moves to that record.
  CsvReader(InputFile file, ReadOptions options, const Rank& rank);

  /// Returns the records above the table, such as titles and comments.
  [[nodiscard]] const std::vector<Record>& titles() const { return titles_; }
  /// Returns the table's records that lie within about the first 128 KiB of the file.
  [[nodiscard]] const std::vector<Record>& sample() const { return sample_; }
  [[nodiscard]] bool is_sample_whole() const { return is_sample_whole_; }

  /// Moves to the next record that is not blank. Returns false at the end.
  [[nodiscard]] bool next();

  /// Returns where the record after the current one starts.
  [[nodiscard]] RowsStart rows_start() const {
    return {window_.offset(), next_line_, splitter_.delimiter};
  }
  /// Takes all further records from `part`, a later part of the file that starts on `line`.
  void continue_in(InputFile part, std::int64_t line);

  /// Returns the current record's fields, which are valid until the next call of next().
  [[nodiscard]] std::span<const std::string_view> fields() const { return splitter_.fields; }
  /// Returns a field of the current record, or "" if the record has no such column.
  [[nodiscard]] std::string_view field(std::size_t column) const {
    return column < fields().size() ? fields()[column] : std::string_view("");
  }
  [[nodiscard]] bool is_quoted(std::size_t column) const {
    return std::ranges::count(splitter_.quoted_columns, column) > 0;
  }

  /// Infers the file's decimal mark from `column` of the sample's records, from index `first` on.
  void expect_numbers(std::size_t column, std::size_t first);
  [[nodiscard]] DecimalChoice& decimal_choice() { return decimals_.choice(); }
  /// Parses a field as a number with the file's decimal mark and optional thousands separators.
  /// Throws for an ambiguous number, or for an integer that a double would round.
  [[nodiscard]] std::optional<double> number(std::size_t column);
  /// Parses a field as a size in bytes, like parse_memory. A bare number is taken to be in `unit`.
  [[nodiscard]] std::optional<std::int64_t> memory(std::size_t column, const std::string& unit);

  /// Returns the line, from 1, on which the current record starts.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::string& file_name() const { return window_.file_name(); }
  [[nodiscard]] double progress() const { return window_.progress(); }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  /// Passes the warning "file:line: text" to ReadOptions::on_warning.
  void warn(std::int64_t line, std::string_view text) const;
  /// Throws the InputError "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void seek_table(const Rank& rank);
  /// Copies the records from `at` to `stop`, which lie in the window, and counts their lines.
  [[nodiscard]] std::vector<Record> copy_records(const char* at, const char* stop,
                                                 std::int64_t& line);

  TextWindow window_;
  ReadOptions options_;
  RecordSplitter splitter_;
  DecimalReader decimals_;
  std::vector<Record> titles_;
  std::vector<Record> sample_;
  bool is_sample_whole_ = false;
  std::int64_t line_ = 0;
  std::int64_t next_line_ = 1;
};

}  // namespace kinplace::detail
