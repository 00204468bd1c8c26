#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "partition/tables/record_splitter.hpp"

namespace kinplace::detail {

/// Splits the lines of an edge list into fields. The first line shows whether commas, semicolons or
/// blanks separate them. Lines that start with # or % are comments. Failures are InputErrors.
class EdgeRows {
 public:
  EdgeRows(std::string_view text, std::string_view file_name)
      : rest_(text), file_name_(file_name) {}

  /// Moves to the next line that has a field. Returns false at the end.
  [[nodiscard]] bool next();
  /// Returns the line's fields, without empty ones at its end. They are valid until next().
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  /// Returns a field, or "" if the line has no such column.
  [[nodiscard]] std::string_view field(std::size_t column) const {
    return column < fields_.size() ? fields_[column] : std::string_view();
  }
  /// Returns a value of the dictionary that NetworkX writes after the fields: {'weight': 2}.
  [[nodiscard]] std::optional<std::string_view> attribute(std::string_view name) const;

  /// Returns ',' or ';', or a space for blanks of any kind.
  [[nodiscard]] char delimiter() const {
    return delimited_.delimiter == '\t' ? ' ' : delimited_.delimiter;
  }
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] std::string_view file_name() const { return file_name_; }
  /// Throws the InputError "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void split_fields(std::string_view line);

  std::string_view rest_;
  std::string_view file_name_;
  std::int64_t line_ = 0;
  bool knows_delimiter_ = false;
  RecordSplitter delimited_;
  RecordSplitter spaced_{' '};
  std::string copy_;
  std::span<const std::string_view> fields_;
  std::string_view dictionary_;
};

}  // namespace kinplace::detail
