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

/// The columns by which a table's header is told from the titles above it.
struct TableLayout {
  std::vector<ColumnRole> required;
  std::vector<ColumnRole> optional;
  /// A header that would do, for messages.
  std::string_view example;
};

/// Whether a spreadsheet's row of sums may have this label.
[[nodiscard]] bool is_total_label(std::string_view text);

/// A CSV file with a header. A reader first claims its columns, then calls start_rows(), and then
/// next() for each row and finish(). Every failure is an InputError.
class CsvTable : public CsvReader {
 public:
  CsvTable(InputFile file, const ReadOptions& options, const TableLayout& layout);

  /// The header's cells as the file spells them, without the empty ones at its end.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const ColumnName& name_of(std::size_t column) const { return parts_[column]; }
  /// The columns that are not claimed yet, but for the row numbers that pandas and R write.
  [[nodiscard]] std::vector<std::size_t> unclaimed() const;
  /// Names the columns for a message.
  [[nodiscard]] std::string list_of(std::span<const std::size_t> columns) const;
  /// Whether the sample shows that the column holds words, or nothing at all.
  [[nodiscard]] bool lacks_amounts(std::size_t column) const;

  /// Claims the column with the role's name, or else with the likeliest of its other names. Throws
  /// if two are equally likely.
  std::optional<std::size_t> find(const ColumnRole& role);
  /// Does the same, but throws if there is none.
  std::size_t require(const ColumnRole& role);
  /// Claims the column that the user named for `role`.
  std::size_t require_named(const ColumnRole& role, std::string_view name);
  /// Claims the column, whose numbers may then show the file's decimal mark.
  void claim_numbers(std::size_t column);

  /// Makes finish() throw `advice` if the column holds anything, or with `only_amounts` an amount.
  void refuse_if_filled(std::size_t column, bool only_amounts, std::string advice);
  /// Ends the claims. A column that is left, and may be meant as one that was looked for, is
  /// watched.
  void start_rows(std::size_t id_column);

  /// Moves to the next row of data. It passes comments, a row of units or totals that has no id,
  /// and the header where files were joined, unless `is_data` vouches for such a row.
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

  /// Follows the last row. Refuses a column that was not read but may count, and warns of the
  /// others.
  void finish() const;

  /// Reads a size, whose unit may stand in the header or in a row of units.
  [[nodiscard]] std::optional<std::int64_t> memory(std::size_t column) {
    return CsvReader::memory(column, parts_[column].unit);
  }
  /// Whether the row's first cell is to be taken as written: it is in quotes, though the header's
  /// is not.
  [[nodiscard]] bool starts_literally() const {
    return options().literal || (is_quoted(0) && !is_header_quoted_);
  }
  /// Whether the row may have been made a comment.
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
  [[nodiscard]] bool take_units();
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
  /// The error about the first watched cell that was filled.
  std::string unread_cell_;
  std::size_t id_column_ = 0;
  /// By byte: whether a remark, or a column's name in either case, may start with it.
  std::array<bool, 256> is_suspect_{};
  bool has_warned_of_notes_ = false;
};

}  // namespace kinplace::detail
