#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/csv/row_owners.hpp"
#include "model/names.hpp"
#include "partition/constraint_data.hpp"
#include "partition/hierarchy_block.hpp"
#include "partition/tables/csv_table.hpp"
#include "partition/tables/row_lines.hpp"

namespace kinplace::detail {

/// Reads the columns memory, pin, together, apart and needs of a hierarchy or constraints file, and
/// keeps their cells until each row's entity is known. Every failure is an InputError.
class ConstraintRows {
 public:
  /// Claims the columns. The table must outlive this.
  explicit ConstraintRows(CsvTable& table);

  [[nodiscard]] bool has_columns() const { return has_columns_; }

  /// Stores the cells of the table's current row, whose entity is named `id`.
  void read(std::int32_t row, std::string_view id);

  /// Collective. Adds all ranks' cells to the `constraints` of the ranks that hold their entities,
  /// given the entity and line of each row, and returns how many held a constraint. Rows of one
  /// entity must agree on memory and pin. Where `constraints` has a memory for an entity already,
  /// the larger one holds.
  std::int64_t add_to(ConstraintData& constraints, const EntityBlocks& blocks,
                      std::span<const EntityIndex> entities, const RowLines& lines) const;

 private:
  /// The non-empty cells of one column of labels, and their rows.
  struct LabelColumn {
    ColumnRole role;
    Marks ConstraintData::* marks;
    std::optional<std::size_t> column{};
    std::vector<std::int32_t> rows{};
    NameList cells{};
    /// The first line with the cell NA, and whether the other cells suggest that it is a name.
    std::int64_t line_of_na = 0;
    bool may_have_name_na = false;
  };

  void refuse_na(const Peers& peers, const LabelColumn& labels) const;
  void add_labels(const LabelColumn& labels, const RowOwners& owners, const EntityBlocks& blocks,
                  Marks& marks) const;

  CsvTable& table_;
  std::optional<std::size_t> memory_column_;
  std::vector<std::int32_t> memory_rows_;
  std::vector<std::int64_t> memory_;
  std::array<LabelColumn, 4> labels_{{{column::pin, &ConstraintData::pins},
                                      {column::together, &ConstraintData::together},
                                      {column::apart, &ConstraintData::apart},
                                      {column::needs, &ConstraintData::needs}}};
  bool has_columns_ = false;
};

}  // namespace kinplace::detail
