#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/column_names.hpp"
#include "formats/csv/csv_reader.hpp"

namespace kinplace::detail {

/// The record of a CSV file that names its columns, which may stand below titles and comments.
/// Names are asked for in lower case. Warnings go to the reader, and every failure is an
/// InputError.
class CsvHeader {
 public:
  /// Moves a reader that has read nothing to the header, and keeps it. Throws if there is none.
  explicit CsvHeader(CsvReader& reader);

  /// As the file spells them.
  [[nodiscard]] std::span<const std::string> names() const { return names_; }
  [[nodiscard]] std::ptrdiff_t named_count() const { return named_count_; }
  /// The count of the header's cells, with the empty ones at its end.
  [[nodiscard]] std::size_t padded_width() const { return padded_width_; }
  /// Whether the column holds the row numbers that pandas and R write, which count as claimed.
  [[nodiscard]] bool is_row_index(std::size_t column) const { return column < index_columns_; }

  /// Claims the column of that name, in any case and with a space or hyphen for an underscore;
  /// throws if there are two. Failing that, it claims the only one that has the name in a looser
  /// spelling, or else one of `other_names`, and warns. Those stand between spaces, with " | "
  /// before less likely ones.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name,
                                                std::string_view other_names = {});
  /// The same, but a column that only has a similar name must hold numbers.
  [[nodiscard]] std::optional<std::size_t> find_numbers(std::string_view name,
                                                        std::string_view other_names = {});
  /// Claims a column that belongs in the file but is not needed.
  void ignore(std::string_view name) { static_cast<void>(claim_exact(name)); }
  /// As find, but throws instead of finding none. `example` is a header that would do.
  [[nodiscard]] std::size_t require(std::string_view name, std::string_view example,
                                    std::string_view other_names = {});
  /// Requires the ids of a file that goes with a hierarchy, which may name them as that does.
  [[nodiscard]] std::size_t require_id(std::string_view example);
  /// Claims the column that the user chose for `role`, unless `name` is empty.
  [[nodiscard]] std::optional<std::size_t> chosen(std::string_view name, std::string_view role);

  /// A warning that names the columns that were not claimed, if any. `known` lists those that
  /// count.
  [[nodiscard]] std::optional<std::string> unclaimed_warning(std::string_view known) const;

  /// Throws if the reader's record has a value past the last column.
  void require_fit(const CsvReader& reader) const {
    if (reader.fields().size() > names_.size()) {
      require_empty_surplus(reader);
    }
  }

 private:
  void find_index_columns();
  void check_titles(std::span<const TitleRow> titles) const;
  [[nodiscard]] std::optional<std::size_t> claim_exact(std::string_view name);
  /// The unclaimed columns with the likeliest of the names that any has.
  [[nodiscard]] std::vector<std::size_t> similar(std::string_view name,
                                                 std::string_view other_names) const;
  [[nodiscard]] std::optional<std::size_t> claim_similar(std::string_view name,
                                                         std::span<const std::size_t> columns);
  /// Those of `columns` that hold numbers, or may yet. Warns of one that holds only text.
  [[nodiscard]] std::vector<std::size_t> with_numbers(
      std::string_view name, const std::vector<std::size_t>& columns) const;
  void note_hints(std::string_view name, std::span<const std::size_t> rivals);
  [[nodiscard]] std::string list_of(std::span<const std::size_t> columns) const;
  [[nodiscard]] std::vector<std::size_t> unclaimed() const;
  void require_empty_surplus(const CsvReader& reader) const;

  CsvReader& reader_;
  std::int64_t line_ = 0;
  std::vector<std::string> names_;
  std::vector<ColumnName> parts_;
  std::vector<bool> claimed_;
  std::size_t index_columns_ = 0;
  std::ptrdiff_t named_count_ = 0;
  std::size_t padded_width_ = 0;
  /// For a column that is left, the name that it might have been meant to have.
  std::vector<std::string> hints_;
};

}  // namespace kinplace::detail
