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

/// A copy of a record that has something in it.
struct Record {
  std::int64_t line = 0;
  std::vector<std::string> cells{};

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// Whether a row that starts with this field is a comment, or the fence around Markdown.
[[nodiscard]] bool is_remark(std::string_view first_field);

/// Streams the records of a CSV file in bounded memory. Every failure is an InputError.
class CsvReader {
 public:
  /// Rates a record as the first of the table, from 0 for not at all to best_rank.
  using Rank = std::function<int(std::span<const std::string_view> fields)>;
  static constexpr int best_rank = 5;

  /// Finds the table's first record among the first 200, and with it the delimiter: a comma,
  /// semicolon, tab or bar. That record is the first that next() gives.
  CsvReader(InputFile file, ReadOptions options, const Rank& rank);

  /// The records above the table.
  [[nodiscard]] const std::vector<Record>& titles() const { return titles_; }
  /// The table's records within about the first 128 KiB of the file.
  [[nodiscard]] const std::vector<Record>& sample() const { return sample_; }
  [[nodiscard]] bool is_sample_whole() const { return is_sample_whole_; }

  /// Moves to the next record that has something in it. False at the end.
  [[nodiscard]] bool next();

  /// The fields are valid until the next record.
  [[nodiscard]] std::span<const std::string_view> fields() const { return splitter_.fields; }
  /// Empty where the record has no such column.
  [[nodiscard]] std::string_view field(std::size_t column) const {
    return column < fields().size() ? fields()[column] : std::string_view("");
  }
  [[nodiscard]] bool is_quoted(std::size_t column) const {
    return std::ranges::count(splitter_.quoted_columns, column) > 0;
  }

  /// Lets the sample's numbers in `column`, from record `first` on, show the file's decimal mark.
  void expect_numbers(std::size_t column, std::size_t first);
  /// Reads a field with the file's decimal mark, and perhaps marks between thousands. Throws for a
  /// number that has two readings, or is whole and would be rounded.
  [[nodiscard]] std::optional<double> number(std::size_t column);
  /// Reads a field as parse_memory does. A bare number is in `unit`.
  [[nodiscard]] std::optional<std::int64_t> memory(std::size_t column, const std::string& unit);

  /// The line, from 1, on which the record starts.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::string& file_name() const { return window_.file_name(); }
  [[nodiscard]] double progress() const { return window_.progress(); }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  /// Passes "file:line: text" to the caller.
  void warn(std::int64_t line, std::string_view text) const;
  /// Throws "file:line: cause".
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
