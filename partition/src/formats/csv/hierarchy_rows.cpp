#include "formats/csv/hierarchy_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "model/huge_pages.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

using Column = std::optional<std::size_t>;

Column named_weight_column(CsvTable& table, const std::string& chosen) {
  if (chosen == "none" && std::ranges::count(table.names(), chosen) == 0) {
    return std::nullopt;
  }
  const std::size_t column = table.require_named(column::weight, chosen);
  table.claim_numbers(column);
  return column;
}

/// Refuses unread numeric columns when weights are to be summed, as one may be the weights.
void doubt_other_numbers(CsvTable& table) {
  for (const std::size_t column : table.unclaimed()) {
    const auto is_word = [column](const Record& row) {
      const std::string_view cell = row.cell(column);
      return !cell.empty() && !marks_no_value(cell) && !looks_like_amount(cell);
    };
    if (std::ranges::none_of(std::span(table.sample()).subspan(1), is_word)) {
      table.refuse_if_filled(
          column, true,
          fmt::format("to sum it, give --weight-column {}, and to count the entities, "
                      "--weight-column none",
                      in_quotes(table.names()[column])));
    }
  }
}

double read_weight(CsvTable& table, std::size_t column, std::string_view id,
                   std::string_view kind) {
  const std::string_view text = table.field(column);
  if (const auto whole = parse_whole_number(text); whole && text.size() < 16) {
    return static_cast<double>(*whole);
  }
  // A dash is not a missing value here, since accounting formats write it for 0.
  if (text.empty() || (marks_no_value(text) && !is_dash(text))) {
    return NAN;
  }
  const std::optional<double> value = table.number(column);
  if (!value || !std::isfinite(*value) || *value < 0) {
    const std::string_view fault = !value ? "is not a number; write one such as 12 or 0.5, with no "
                                            "unit, or give --weight-column none"
                                   : std::isfinite(*value)
                                       ? "is negative; it must be 0 or more"
                                       : "is not finite; give a number, 0 or more";
    table.fail(fmt::format("the {} {} of {} {}", kind, in_quotes(text), in_quotes(id), fault));
  }
  return *value;
}

/// Tells whether the row is an unlabelled sum of the weights above it, as AutoSum leaves.
bool is_bare_sum(HierarchyRows& rows, Column weight) {
  const auto add = [](double sum, double next) { return std::isnan(next) ? sum : sum + next; };
  return weight && rows.table.field(rows.parent_column).empty() &&
         is_about(rows.table.number(*weight).value_or(-1),
                  std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0, add));
}

void add_link_cells(HierarchyRows& rows, std::string_view id) {
  const CsvTable& table = rows.table;
  const EntityIndex row = rows.size();
  if (id.empty()) {
    table.fail("the id is empty; name the entity or remove the row");
  }
  if (row == max_rows) {
    table.fail(fmt::format("a hierarchy file can have at most {} rows", max_rows));
  }
  if (id.size() > max_id_size) {
    require_short_id(id, table.file_name(), table.line());
  }
  rows.lines.add(row, table.line());
  rows.ids.push_back(id);
  // Cells mostly differ in their last byte, which is quicker to compare than the whole.
  const std::string_view parent = table.field(rows.parent_column);
  if (row == 0 || (!parent.empty() && !rows.parent_cells.arena.ends_with(parent.back())) ||
      rows.parent_cell(row - 1) != parent) {
    rows.parent_cells.push_back(parent);
  }
  rows.parent_cell_of_row.push_back(rows.parent_cells.size() - 1);
  if (table.fields().size() <= rows.parent_column) {
    rows.short_rows.push_back(row);
  }
  const char last = static_cast<char>(id.back() | ' ');  // a quick filter for total labels
  if ((last == 'l' || last == 'm' || last == 's' || last == ':') && is_total_label(id)) {
    (table.starts_literally() ? rows.vouched_row : rows.total_rows.emplace_back()) = row;
  }
  if (table.starts_with_hash()) {
    rows.hash_rows.emplace_back(row, table.field(0));
  }
}

/// Reserves memory for the whole file, given the fraction that has been read. Growing by doubling
/// would touch twice the memory, while reserved pages that stay untouched cost nothing.
void reserve_rest(HierarchyRows& rows, double progress) {
  const auto reserve = [progress](auto& list) {
    reserve_huge(list, static_cast<std::size_t>(1.5 * static_cast<double>(list.size()) / progress));
  };
  [&](auto&... lists) { (reserve(lists), ...); }(
      rows.ids.arena, rows.ids.offsets, rows.parent_cells.arena, rows.parent_cells.offsets,
      rows.parent_cell_of_row, rows.weights, rows.family_weights);
}

/// The optional columns other than the constraints.
struct OtherColumns {
  Column weight{};
  Column family_weight{};
  Column command{};
  std::vector<Column> further_weights{};
};

OtherColumns claim_columns(HierarchyRows& rows) {
  CsvTable& table = rows.table;
  const ReadOptions& options = table.options();
  // Columns that the user named are claimed first, since one may have another's default name.
  const bool is_weight_named = !options.weight_column.empty();
  OtherColumns columns{.weight = is_weight_named ? named_weight_column(table, options.weight_column)
                                                 : Column()};
  for (const std::string& name : options.further_weight_columns) {
    columns.further_weights.push_back(named_weight_column(table, name));
    rows.further_weights.emplace_back();
  }
  const Column parent = options.parent_column.empty()
                            ? Column()
                            : table.require_named(column::parent, options.parent_column);
  rows.id_column = options.id_column.empty() ? table.require(column::id)
                                             : table.require_named(column::id, options.id_column);
  rows.parent_column = parent ? *parent : table.require(column::parent);
  rows.constraints.emplace(table);
  columns.family_weight = table.find(column::family_weight);
  columns.command = rows.is_workflow ? table.require(column::command) : table.find(column::command);
  if (columns.command && options.name_unused) {
    table.warn(table.line(), "a hierarchy does not keep the column 'command'");
  }
  columns.weight = is_weight_named ? columns.weight : table.find(column::weight);
  if (!is_weight_named && !columns.weight && options.sums_weights) {
    doubt_other_numbers(table);
  }
  table.start_rows(rows.id_column);
  return columns;
}

void add_other_cells(HierarchyRows& rows, const OtherColumns& columns, std::string_view id) {
  if (rows.constraints->has_columns()) {
    rows.constraints->read(rows.size() - 1, id);
  }
  if (columns.weight) {
    rows.weights.push_back(read_weight(rows.table, *columns.weight, id, "weight"));
  }
  for (std::size_t at = 0; at < columns.further_weights.size(); ++at) {
    const Column column = columns.further_weights[at];
    rows.further_weights[at].push_back(column ? read_weight(rows.table, *column, id, "weight") : 1);
  }
  if (columns.family_weight) {
    rows.family_weights.push_back(
        read_weight(rows.table, *columns.family_weight, id, "family weight"));
  }
  if (columns.command) {
    rows.commands.emplace_back(rows.table.field(*columns.command));
  }
}

}  // namespace

HierarchyRows::HierarchyRows(CsvTable& source, bool are_jobs)
    : table(source), is_workflow(are_jobs), lines(table.file_name()) {
  const OtherColumns columns = claim_columns(*this);
  for (const std::size_t column : are_jobs ? table.unclaimed() : std::vector<std::size_t>()) {
    if (is_among(table.name_of(column).key,
                 "dependson dependencies after prerequisites predecessors upstream")) {
      table.refuse_if_filled(column, false,
                             "it may name more parents; list them all in the column of parents, or "
                             "give --literal to ignore it");
    }
  }
  // A row "child,parent" that repeats the header is data if an entity is named "parent".
  const std::function<bool()> has_parent = [&, seen = EntityIndex{0}]() mutable {
    while (seen < ids.size() && ids.name(seen) != table.field(parent_column)) {
      ++seen;
    }
    return seen < ids.size();
  };
  while (table.next(has_parent)) {
    const std::string_view id = table.field(id_column);
    if (id.empty() && is_bare_sum(*this, columns.weight)) {
      table.warn(table.line(),
                 "skipping this row with no id, whose weight is the sum of those above");
      continue;
    }
    add_link_cells(*this, id);
    add_other_cells(*this, columns, id);
    if (size() == 1 << 14 && table.progress() > 0) {
      reserve_rest(*this, table.progress());
    }
  }
  if (size() == 0) {
    table.fail("the file has a header but no entities");
  }
}

}  // namespace kinplace::detail
