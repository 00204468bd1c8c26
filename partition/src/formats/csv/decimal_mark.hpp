#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kinplace::detail {

class CsvReader;

/// Whether `text` is a number with either decimal mark, and perhaps marks between thousands.
[[nodiscard]] bool looks_like_number(std::string_view text);

/// Learns whether a CSV file marks decimals with a point or a comma; the other may then stand
/// between thousands. Most numbers show which. For one such as 1.200 the rows that follow decide,
/// or else the delimiter does.
class DecimalMark {
 public:
  /// Whether the file is known to use points, so that what parse_number accepts needs no more care.
  [[nodiscard]] bool is_point() const { return mark_ == '.' && !is_doubted_; }

  /// `text`, which stands in that column of the reader's record, as parse_number takes it. Nothing
  /// if it is no number. Throws InputError if it has another mark than the file, unless `has_unit`:
  /// a spreadsheet saves 1.5G as it was typed.
  [[nodiscard]] std::optional<std::string> plain(std::string_view text, const CsvReader& reader,
                                                 std::size_t column, bool has_unit = false);

  /// At the end of the file, warns or throws InputError if the mark is still in doubt.
  void finish(const CsvReader& reader);

 private:
  void choose(std::string_view text, const CsvReader& reader, std::size_t column);

  char mark_ = 0;
  bool is_doubted_ = false;
  /// The number that the mark was first needed for.
  std::string first_;
  std::int64_t first_line_ = 0;
};

}  // namespace kinplace::detail
