#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_window.hpp"

namespace kinplace::detail {

/// Streams the records of a CSV file (RFC 4180) in bounded memory. The delimiter is the comma,
/// semicolon or tab that the first line has most of. Lines end in LF, CRLF or CR, and blanks around
/// a field are dropped unless they are in quotes. Every failure is an InputError.
class CsvReader {
 public:
  explicit CsvReader(const std::filesystem::path& path);

  /// Moves to the next record that has a field with something in it. False at the end.
  [[nodiscard]] bool next();

  /// Valid until the next record.
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  /// Empty where the record has no such column.
  [[nodiscard]] std::string_view field(std::size_t column) const {
    return column < fields_.size() ? fields_[column] : std::string_view("");
  }
  /// A field as parse_number reads it. Between semicolons, a file may use decimal commas instead
  /// of points; one that has both is refused, and so at its end is one whose every point may
  /// stand between thousands.
  [[nodiscard]] std::optional<double> number(std::size_t column);
  /// A field as parse_memory reads it, with the decimal mark that number() would take.
  [[nodiscard]] std::optional<std::int64_t> memory(std::size_t column);

  /// The line, from 1, on which the record starts.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const TextWindow& source() const { return window_; }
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
  [[nodiscard]] bool is_blank(char letter) const;
  /// Counts the lines inside quoted fields and undoubles their quotes.
  void finish_quoted_fields();
  void note_decimal_mark(char mark, std::string_view text);
  void require_clear_decimal_mark() const;

  TextWindow window_;
  char delimiter_;
  std::array<bool, 256> ends_field_{};
  std::vector<std::string_view> fields_;
  std::vector<std::size_t> quoted_columns_;
  std::int64_t line_ = 0;
  std::int64_t next_line_ = 1;
  char decimal_mark_ = 0;
  std::int64_t decimal_mark_line_ = 0;
  /// The first number like 1.200, for as long as no other shows that the point is a decimal mark.
  std::string doubtful_number_;
};

}  // namespace kinplace::detail
