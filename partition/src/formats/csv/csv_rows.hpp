#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "formats/csv/csv_header.hpp"

namespace kinplace::detail {

/// Moves a reader through the rows of data below a header. With a warning, it passes comments,
/// the header's repeats in files that were joined, and a row of units or totals that has no id.
class CsvRows {
 public:
  /// `is_data` may vouch for a record that reads like the header.
  CsvRows(CsvReader& reader, const CsvHeader& header, std::size_t id_column,
          std::function<bool()> is_data = {});

  /// False at the end. Throws InputError for a row with a value past the last column.
  [[nodiscard]] bool next() {
    while (reader_.next()) {
      const std::string_view id = reader_.field(id_column_);
      const bool is_usual = !id.empty() && !is_suspect_[static_cast<unsigned char>(id[0])] &&
                            reader_.fields().size() == header_.names().size();
      if (is_usual || holds_data()) {
        is_first_ = false;
        return true;
      }
    }
    return false;
  }

  /// For an id that turned out to name nothing: whether it labels a row of totals, with a warning
  /// if so.
  [[nodiscard]] bool skip_total(std::string_view id) const;

 private:
  [[nodiscard]] bool holds_data();
  void check_surplus();
  [[nodiscard]] bool skip_remark();
  [[nodiscard]] bool skip_repeat();
  [[nodiscard]] bool skip_units();

  CsvReader& reader_;
  const CsvHeader& header_;
  std::size_t id_column_;
  std::function<bool()> is_data_;
  /// By byte: whether a remark, or a column's name in either case, may start with it.
  std::array<bool, 256> is_suspect_{};
  bool is_first_ = true;
  bool has_repeat_ = false;
  bool has_comment_ = false;
  bool has_note_ = false;
};

}  // namespace kinplace::detail
