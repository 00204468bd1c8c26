#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/csv/csv_header.hpp"
#include "formats/csv/row_lines.hpp"
#include "model/constraint_data.hpp"
#include "model/names.hpp"

namespace kinplace::detail {

/// What the rows of a file turned out to be about.
struct RowOwners {
  std::span<const EntityIndex> entities;  ///< By row.
  const RowLines& lines;
  std::function<std::string_view(EntityIndex)> name;
};

/// The filled cells of one column.
struct LabelColumn {
  std::string_view name;
  Marks ConstraintData::* marks;
  std::optional<std::size_t> column{};
  std::vector<std::int32_t> rows{};
  NameList cells{};
};

/// The columns memory, pin, together, apart and needs of a hierarchy or constraints file. They are
/// kept by row until each row's entity is known. Every failure is an InputError.
class ConstraintRows {
 public:
  /// Claims the columns.
  explicit ConstraintRows(CsvHeader& header);

  [[nodiscard]] bool has_columns() const { return has_columns_; }

  /// Takes the reader's record, which is about `id`. Rows come in order.
  void read(CsvReader& reader, std::int32_t row, std::string_view id) {
    if (has_columns_) {
      read_cells(reader, row, id);
    }
  }

  /// Forgets the last row.
  void drop(std::int32_t row);

  /// Refuses rows of one entity that disagree on memory or pin. Where `constraints` has a memory
  /// for an entity already, the larger one holds.
  void add_to(ConstraintData& constraints, const RowOwners& owners,
              const ReadOptions& options) const;

 private:
  void read_cells(CsvReader& reader, std::int32_t row, std::string_view id);

  std::optional<std::size_t> memory_column_;
  std::vector<std::int32_t> memory_rows_;
  std::vector<std::int64_t> memory_;
  std::array<LabelColumn, 4> labels_{{{"pin", &ConstraintData::pins},
                                      {"together", &ConstraintData::together},
                                      {"apart", &ConstraintData::apart},
                                      {"needs", &ConstraintData::needs}}};
  bool has_columns_ = false;
};

}  // namespace kinplace::detail
