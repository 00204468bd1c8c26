#pragma once

#include <functional>
#include <span>
#include <vector>

#include "formats/csv/hierarchy_rows.hpp"

// Undoes what spreadsheets and data frames do to a hierarchy, where only the whole file shows it.

namespace kinplace::detail {

/// Takes the apostrophe from ids and parents such as '=1+1, unless a formula with none shows that
/// the file does not mark them.
void unmark_formulas(HierarchyRows& rows);

/// Drops a last row such as Total that has no children and weighs as much as the rows above it.
void drop_total_row(HierarchyRows& rows, const ReadOptions& options);

/// Warns of a childless row that is labelled as a total, or weighs as much as all the others.
void warn_of_total_row(const HierarchyRows& rows, const ReadOptions& options);

/// Whether `total` is the sum of `weights`, as far as rounding for display lets it show.
[[nodiscard]] bool is_sum_of(double total, std::span<const double> weights);

/// Gives the entity of each name, or not_found.
using FindEntities = std::function<std::vector<EntityIndex>(const NameList&)>;

/// The entity of each of `rows.parents`, or not_found. Parents that are no id are first respelt:
/// NULL and the like as empty, and 7.0 as 7 where pandas has written them all so.
[[nodiscard]] std::vector<EntityIndex> find_parents(HierarchyRows& rows, const ReadOptions& options,
                                                    const FindEntities& find);

}  // namespace kinplace::detail
