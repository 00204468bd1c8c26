#include "formats/csv/constraint_rows.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "formats/common/labels.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Throws if two of `rows` give one entity different values. `value(i)` is the value of rows[i].
template <class Value>
void require_agreement(std::span<const std::int32_t> rows, std::span<const EntityIndex> entities,
                       const RowLines& lines, const NameOf& name_of, std::string_view kind,
                       Value value) {
  std::vector<std::int32_t> first_cell(rows.empty() ? 0 : std::ranges::max(entities) + 1, -1);
  for (std::int32_t cell = 0; cell < std::ssize(rows); ++cell) {
    std::int32_t& first = first_cell[entities[rows[cell]]];
    first = first < 0 ? cell : first;
    if (value(first) != value(cell)) {
      lines.refuse(
          rows[cell],
          fmt::format("{} has {} {} here but {} on line {}; make its rows agree",
                      in_quotes(name_of(entities[rows[cell]])), kind,
                      in_quotes(fmt::format("{}", value(cell))),
                      in_quotes(fmt::format("{}", value(first))), lines.line(rows[first])));
    }
  }
}

/// Finds a cell that holds another entity's id in place of a shared label, and so constrains
/// nothing. Returns nothing if any label is shared, which shows that the cells are true labels.
std::optional<std::int32_t> find_partner_cell(const NameList& cells,
                                              std::span<const std::int32_t> rows,
                                              std::span<const EntityIndex> entities,
                                              const NameOf& name_of, EntityIndex entity_count) {
  NameMap<std::int32_t, std::string_view> first_cell;
  for (std::int32_t cell = 0; cell < cells.size(); ++cell) {
    for (const std::string_view label : split_labels(cells.name(cell))) {
      if (entities[rows[first_cell.try_emplace(label, cell).first->second]] !=
          entities[rows[cell]]) {
        return std::nullopt;
      }
    }
  }
  for (EntityIndex entity = 0; entity < entity_count && !first_cell.empty(); ++entity) {
    if (const auto found = first_cell.find(name_of(entity));
        found != first_cell.end() && entities[rows[found->second]] != entity) {
      return found->second;
    }
  }
  return std::nullopt;
}

bool is_two_capitals(std::string_view cell) {
  return cell.size() == 2 &&
         std::ranges::all_of(cell, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

}  // namespace

ConstraintRows::ConstraintRows(CsvTable& table)
    : table_(table),
      memory_column_(table.find(column::memory)),
      has_columns_(memory_column_.has_value()) {
  for (LabelColumn& labels : labels_) {
    labels.column = table.find(labels.role);
    has_columns_ = has_columns_ || labels.column;
  }
}

void ConstraintRows::read(std::int32_t row, std::string_view id) {
  const bool is_literal = table_.options().literal;
  for (LabelColumn& labels : labels_) {
    const std::string_view cell = labels.column ? table_.field(*labels.column) : "";
    if (cell == "NA" && !is_literal) {
      labels.line_of_na = labels.line_of_na > 0 ? labels.line_of_na : table_.line();
      continue;
    }
    // R writes NA for all missing cells, so an empty cell or a label like EU suggests NA is a name.
    labels.may_have_name_na = labels.may_have_name_na || cell.empty() || is_two_capitals(cell);
    if (!cell.empty() && (is_literal || !marks_no_value(cell))) {
      labels.rows.push_back(row);
      const bool is_pin = labels.role.name == "pin";
      labels.cells.push_back(is_pin && !is_literal ? whole_part(unmarked(cell)) : unmarked(cell));
    }
  }
  const std::string_view size = memory_column_ ? table_.field(*memory_column_) : "";
  if (size.empty() || marks_no_value(size)) {
    return;
  }
  const std::optional<std::int64_t> bytes = table_.memory(*memory_column_);
  if (!bytes) {
    table_.fail(fmt::format(
        "the memory {} of {} is not a size; write whole bytes, or a size such as 512 MB or 8GiB",
        in_quotes(size), in_quotes(id)));
  }
  memory_rows_.push_back(row);
  memory_.push_back(*bytes);
}

std::int64_t ConstraintRows::add_to(ConstraintData& constraints,
                                    std::span<const EntityIndex> entities, const RowLines& lines,
                                    const NameOf& name_of, EntityIndex entity_count) const {
  require_agreement(memory_rows_, entities, lines, name_of, "memory",
                    [this](auto cell) { return memory_[cell]; });
  for (std::size_t cell = 0; cell < memory_.size(); ++cell) {
    const EntityIndex entity = entities[memory_rows_[cell]];
    if (entity >= std::ssize(constraints.memory) || constraints.memory[entity] < memory_[cell]) {
      constraints.set_memory(entity, memory_[cell]);
    }
  }
  std::int64_t count = std::ssize(memory_);
  for (const LabelColumn& labels : labels_) {
    if (labels.line_of_na > 0 && labels.may_have_name_na) {
      refuse_line(
          table_.file_name(), labels.line_of_na,
          fmt::format(
              "'NA' under '{}' may be a name or an empty cell; leave the cell empty, or give "
              "--literal to take it as a name",
              labels.role.name));
    }
    Marks& marks = constraints.*labels.marks;
    const bool is_pin = labels.role.name == "pin";
    if (is_pin) {
      require_agreement(labels.rows, entities, lines, name_of, "pin",
                        [&](auto cell) { return composed(labels.cells.name(cell)); });
    }
    LabelReader reader(labels.role.name, marks, table_.file_name(), table_.options());
    for (std::int32_t cell = 0; cell < labels.cells.size(); ++cell) {
      const std::int32_t row = labels.rows[cell];
      is_pin ? marks.add(entities[row], labels.cells.name(cell))
             : reader.add(entities[row], labels.cells.name(cell), lines.line(row));
    }
    if (!is_pin && labels.role.name != "needs" && !table_.options().literal) {
      if (const auto cell =
              find_partner_cell(labels.cells, labels.rows, entities, name_of, entity_count)) {
        lines.refuse(labels.rows[*cell],
                     fmt::format("{} under '{}' may name an entity, or a group that has no other "
                                 "member; give both entities one label, or give --literal",
                                 in_quotes(labels.cells.name(*cell)), labels.role.name));
      }
    }
    count += labels.cells.size();
  }
  return count;
}

}  // namespace kinplace::detail
