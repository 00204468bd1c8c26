// The steps of reading a hierarchy CSV file. Each rank reads a part of the rows, and all calls are
// collective unless they say otherwise. Entities have global numbers. Each step throws InputError.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/constraint_rows.hpp"
#include "formats/csv/row_owners.hpp"
#include "model/draft.hpp"
#include "partition/parts/table_parts.hpp"

namespace kinplace::detail {

/// What a file is read for. Jobs need commands and a row for each parent.
enum class Purpose { hierarchy, jobs, quantities };

/// A column that says what a job holds or how long it may run. An empty cell is NaN.
struct RequestColumn {
  ColumnRole role;
  std::optional<std::size_t> column{};
  std::vector<double> values{};
};

/// The parent column of a list of jobs that has none. All its cells are empty.
inline constexpr std::size_t no_parent_column = SIZE_MAX;

/// The cells of a part of a hierarchy CSV file. Each row has been checked, but not against others.
struct HierarchyRows {
  /// Claims the columns of `source`, which must outlive this. It is not collective.
  HierarchyRows(const Peers& ranks, CsvTable& source, Purpose use);

  const Peers& peers;
  CsvTable& table;
  Purpose purpose;
  RowLines lines;
  std::size_t id_column = 0;
  std::size_t parent_column = 0;
  std::optional<std::size_t> weight_column;
  std::vector<std::optional<std::size_t>> further_weight_columns;
  std::optional<std::size_t> family_weight_column;
  std::optional<std::size_t> command_column;
  std::optional<std::size_t> quantity_column;
  std::optional<ConstraintRows> constraints;

  /// The blocks of rows that the ranks have read.
  Firsts firsts;
  NameList ids;
  /// The parent cells. Siblings tend to be adjacent, so a run of equal cells is stored once.
  NameList parent_cells;
  std::vector<EntityIndex> parent_cell_of_row;
  /// Whether the first run continues the last one of the part before.
  bool continues_run = false;
  /// The values of each row, or empty vectors for absent columns. A missing weight is NaN.
  std::vector<double> weights;
  std::vector<std::vector<double>> further_weights;
  std::vector<double> family_weights;
  std::vector<double> quantities;
  std::vector<std::string> commands;
  std::array<RequestColumn, 3> requests{{{column::cpus}, {column::gpus}, {column::timeout}}};
  /// The rows that end before the parent's column.
  std::vector<EntityIndex> short_rows;
  /// The rows whose id is a label such as Total, each with whether that label is Sum.
  std::vector<std::pair<EntityIndex, bool>> total_rows;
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
  /// Throws for the first row of the file.
  void refuse_first(std::string_view cause) const;
  /// Throws because the file has too many links.
  [[noreturn]] void refuse_links() const;
};

/// Reads this rank's part of the table. `parts` must outlive the result.
[[nodiscard]] std::unique_ptr<HierarchyRows> read_hierarchy_rows(const Peers& peers,
                                                                 TableParts& parts,
                                                                 Purpose purpose);

/// Removes protective apostrophes, and gives ids that differ only in Unicode form one spelling.
void respell_ids(HierarchyRows& rows);

struct LinkedRows {
  /// The blocks of entities. They follow the parts, unless those would be very unequal.
  Firsts firsts;
  /// The number of entities that have a row.
  EntityIndex listed_count = 0;
  /// The row of each link after the first one of each row.
  std::vector<EntityIndex> further_rows{};

  /// Returns the row of a link, given the number of rows.
  [[nodiscard]] EntityIndex row_of(std::size_t link, std::size_t rows) const {
    return link < rows ? static_cast<EntityIndex>(link) : further_rows[link - rows];
  }
};

/// Gives `draft` the names of this rank's block, with the parents that have no row, and the links
/// of this rank's rows. Link i joins row i to its first parent.
[[nodiscard]] LinkedRows link_rows(HierarchyRows& rows, HierarchyDraft& draft);

/// Refuses a row that may be a total, a comment or a note instead of an entity. `draft` must hold
/// the links and the weight of each entity, with NaN for a missing weight.
void refuse_doubtful_rows(const HierarchyRows& rows, const LinkedRows& linked,
                          const HierarchyDraft& draft, const RowOwners& owners);

/// Tells whether `total` equals `sum`, allowing for rounding for display. It is not collective.
[[nodiscard]] bool is_about(double total, double sum);

/// Brings the links to their children's ranks and scales the weights, as assemble() does for a
/// whole hierarchy.
[[nodiscard]] HierarchyBlock assemble_block(const HierarchyRows& rows, const LinkedRows& linked,
                                            HierarchyDraft draft);

}  // namespace kinplace::detail
