#pragma once

#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/csv/constraint_rows.hpp"
#include "formats/csv/row_lines.hpp"
#include "model/names.hpp"

namespace kinplace::detail {

/// The columns of a hierarchy CSV file, by row. Each row is valid on its own.
struct HierarchyRows {
  NameList ids{};
  /// Siblings tend to follow each other, so a run of rows with one parent stores it once.
  NameList parents{};
  std::vector<EntityIndex> parent_positions{};  ///< In `parents`.
  /// NaN for an empty cell. Empty where the file has no such column.
  std::vector<double> weights{};
  std::vector<double> family_weights{};
  /// Empty unless they are asked for.
  std::vector<std::string> commands{};
  ConstraintRows constraints;

  RowLines lines;
};

/// Throws InputError.
[[nodiscard]] HierarchyRows read_hierarchy_rows(InputFile file, const ReadOptions& options,
                                                bool needs_commands = false);

}  // namespace kinplace::detail
