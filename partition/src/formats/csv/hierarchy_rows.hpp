// The steps of reading a hierarchy CSV file. Each throws InputError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/csv/constraint_rows.hpp"
#include "formats/csv/row_lines.hpp"
#include "model/draft.hpp"

namespace kinplace::detail {

/// The cells of a hierarchy CSV file, by row. Each row is valid on its own.
struct HierarchyRows {
  /// Reads all of `source`, which must outlive this.
  HierarchyRows(CsvTable& source, bool are_jobs);

  CsvTable& table;
  /// Whether the rows are to be run, so that each parent needs a row and the file a command column.
  bool is_workflow;
  RowLines lines;
  std::size_t id_column = 0;
  std::size_t parent_column = 0;
  std::optional<ConstraintRows> constraints;

  NameList ids;
  /// Siblings tend to follow each other, so a run of rows with one parent cell stores it once.
  NameList parent_cells;
  std::vector<EntityIndex> parent_cell_of_row;
  /// These three are empty where the file has no such column. A weight that is not given is NaN.
  std::vector<double> weights;
  std::vector<double> family_weights;
  std::vector<std::string> commands;
  /// The rows that end before the parent's column.
  std::vector<EntityIndex> short_rows;
  /// The rows whose id is a label such as Total.
  std::vector<EntityIndex> total_rows;
  /// The last such row that has its id in quotes, and so is not among them.
  EntityIndex vouched_row = not_found;
  /// The rows that start with #, each with its first cell.
  std::vector<std::pair<EntityIndex, std::string>> hash_rows;

  [[nodiscard]] EntityIndex size() const {
    return static_cast<EntityIndex>(parent_cell_of_row.size());
  }
  [[nodiscard]] std::string_view parent_cell(EntityIndex row) const {
    return parent_cells.name(parent_cell_of_row[row]);
  }
};

/// Moves the ids to `draft`, adds the parents that have no row, and links them all. Link i is row i
/// with its first parent. Returns the row of each further link.
[[nodiscard]] std::vector<EntityIndex> link_rows(HierarchyRows& rows, HierarchyDraft& draft);

/// Refuses a row that may be no entity: one of totals, a comment or a note. `draft` has the links,
/// and the weights by entity, with NaN for those that are not given.
void refuse_doubtful_rows(const HierarchyRows& rows, const HierarchyDraft& draft);

/// Whether `total` is `sum`, as far as rounding for display lets it show.
[[nodiscard]] bool is_about(double total, double sum);

}  // namespace kinplace::detail
