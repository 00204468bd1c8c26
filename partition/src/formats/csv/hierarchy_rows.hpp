// The steps of reading a hierarchy CSV file. Each throws InputError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/csv/constraint_rows.hpp"
#include "formats/csv/row_lines.hpp"
#include "model/draft.hpp"

namespace kinplace::detail {

/// The cells of a hierarchy CSV file. Each row has been checked, but not against the others.
struct HierarchyRows {
  /// Reads all of `source`, which must outlive this.
  HierarchyRows(CsvTable& source, bool are_jobs);

  CsvTable& table;
  /// Whether the rows are jobs to run. Then each parent needs a row, and the file needs commands.
  bool is_workflow;
  RowLines lines;
  std::size_t id_column = 0;
  std::size_t parent_column = 0;
  std::optional<ConstraintRows> constraints;

  NameList ids;
  /// The parent cells. Siblings tend to be adjacent, so a run of equal cells is stored once.
  NameList parent_cells;
  std::vector<EntityIndex> parent_cell_of_row;
  /// The values of each row, or empty vectors for absent columns. A missing weight is NaN.
  std::vector<double> weights;
  std::vector<std::vector<double>> further_weights;
  std::vector<double> family_weights;
  std::vector<std::string> commands;
  /// The rows that end before the parent's column.
  std::vector<EntityIndex> short_rows;
  /// The rows whose id is a label such as Total.
  std::vector<EntityIndex> total_rows;
  /// The last row with a quoted id such as "Total". Quotes mark it as data, not as a total.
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

/// Moves the ids to `draft`, adds the parents that have no row, and adds the links. Link i joins
/// row i to its first parent. Returns the row of each further link.
[[nodiscard]] std::vector<EntityIndex> link_rows(HierarchyRows& rows, HierarchyDraft& draft);

/// Refuses a row that may be a total, a comment or a note instead of an entity. `draft` must hold
/// the links and the weight of each entity, with NaN for a missing weight.
void refuse_doubtful_rows(const HierarchyRows& rows, const HierarchyDraft& draft);

/// Tells whether `total` equals `sum`, allowing for rounding for display.
[[nodiscard]] bool is_about(double total, double sum);

}  // namespace kinplace::detail
