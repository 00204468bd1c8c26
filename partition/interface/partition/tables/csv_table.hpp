#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "partition/tables/column_names.hpp"
#include "partition/tables/csv_reader.hpp"

namespace kinplace::detail {

/// The expected columns, by which a table's header is told apart from title rows above it.
struct TableLayout {
  std::vector<ColumnRole> required;
  std::vector<ColumnRole> optional;
  /// An example of a valid header, for error messages.
  std::string_view example;
};

/// Tells whether `text` is a label that spreadsheets give a row of sums, such as "Total".
[[nodiscard]] bool is_total_label(std::string_view text);

/// A CSV file with a header. A reader first claims the columns that it uses, then calls
/// start_rows(), then next() for each row, and last finish(). Every failure is an InputError.
class CsvTable : public CsvReader {
 public:
  CsvTable(InputFile file, const ReadOptions& options, const TableLayout& layout);

  /// Returns the header's cells as the file spells them, without the empty ones at its end.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const ColumnName& name_of(std::size_t column) const { return parts_[column]; }
  /// Returns the columns not claimed yet, except for the row numbers that pandas and R write.
  [[nodiscard]] std::vector<std::size_t> unclaimed() const;
  /// Returns the names of `columns` as a list for a message.
  [[nodiscard]] std::string list_of(std::span<const std::size_t> columns) const;
  /// Tells whether the first rows show that the column holds only words, or nothing at all.
  [[nodiscard]] bool lacks_amounts(std::size_t column) const;

  /// Claims the column with the role's name, or else with the likeliest of its other names. Throws
  /// if two are equally likely.
  std::optional<std::size_t> find(const ColumnRole& role);
  /// Claims a column as find() does, but throws if there is none.
  std::size_t require(const ColumnRole& role);
  /// Claims the column that the user named for `role`.
  std::size_t require_named(const ColumnRole& role, std::string_view name);
  /// Claims a column of numbers, and uses them to infer the file's decimal mark.
  void claim_numbers(std::size_t column);

  /// Makes finish() throw `advice` if the column has any value (with `only_amounts`, any number).
  void refuse_if_filled(std::size_t column, bool only_amounts, std::string advice);
  /// Ends the claims. An unclaimed column whose name suggests a wanted one is refused if filled.
  void start_rows(std::size_t id_column);

  /// Moves to the next row of data. It skips comments, a row of units or totals that has no id, and
  /// a repeated header (from concatenated files) unless `is_data` returns true for that row.
  [[nodiscard]] bool next(const std::function<bool()>& is_data = {}) {
    while (CsvReader::next()) {
      const std::string_view id = field(id_column_);
      const bool is_usual = !id.empty() && !is_suspect_[static_cast<unsigned char>(id[0])] &&
                            fields().size() == names_.size();
      if (is_usual || holds_data(is_data)) {
        if (!watched_.empty()) {
          check_watched();
        }
        return true;
      }
    }
    return false;
  }

  /// Call after the last row. Refuses an unread column that may matter, and warns of the others.
  void finish() const;
  /// Returns the line of the one warning about cells past the last named column, or 0.
  [[nodiscard]] std::int64_t line_of_notes() const { return line_of_notes_; }

  /// Parses a size in bytes, whose unit may be in the header or in a row of units.
  [[nodiscard]] std::optional<std::int64_t> memory(std::size_t column) {
    return CsvReader::memory(column, parts_[column].unit);
  }
  /// Tells whether the row's first cell is to be taken as written: either the `literal` option is
  /// set, or the cell is quoted although the header's first cell is not.
  [[nodiscard]] bool starts_literally() const {
    return options().literal || (is_quoted(0) && !is_header_quoted_);
  }
  /// Tells whether the row starts with # and so may have been commented out.
  [[nodiscard]] bool starts_with_hash() const {
    return field(0).starts_with('#') && !starts_literally();
  }

 private:
  struct Watched {
    std::size_t column;
    bool only_amounts;
    std::string advice;
  };

  void check_titles() const;
  [[nodiscard]] bool holds_data(const std::function<bool()>& is_data);
  [[nodiscard]] bool repeats_header() const;
  void take_units();
  void check_unnamed_cells();
  void check_watched();

  std::string_view example_;
  std::vector<std::string> names_;
  std::vector<ColumnName> parts_;
  std::vector<bool> is_claimed_;
  std::size_t padded_width_ = 0;
  bool is_header_quoted_ = false;
  /// The roles that were looked for, and whether each was found.
  std::vector<std::pair<ColumnRole, bool>> roles_;
  std::vector<Watched> watched_;
  /// The error for the first value in a column of refuse_if_filled(), which finish() throws.
  std::string unread_cell_;
  std::size_t id_column_ = 0;
  /// For each byte, whether a comment or a column's name (in either case) may start with it.
  std::array<bool, 256> is_suspect_{};
  std::int64_t line_of_units_ = 0;
  std::int64_t line_of_notes_ = 0;
};

}  // namespace kinplace::detail
