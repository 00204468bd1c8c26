#include "formats/csv/constraint_rows.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "formats/common/labels.hpp"
#include "formats/common/name_directory.hpp"
#include "partition/text/line_error.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// The entities and lines of some of a file's rows.
struct SomeRows {
  SomeRows(std::span<const std::int32_t> rows, std::span<const EntityIndex> all_entities,
           const RowLines& all_lines)
      : lines(all_lines.file_name()) {
    for (const std::int32_t row : rows) {
      lines.add(std::ssize(entities), all_lines.line(row));
      entities.push_back(all_entities[row]);
    }
  }

  std::vector<EntityIndex> entities;
  RowLines lines;
};

/// Throws if two cells give one entity different values. `value(i)` is the value of cell i.
template <class Value>
void require_agreement(const RowOwners& cells, const EntityBlocks& blocks, std::string_view kind,
                       Value value) {
  std::vector<std::int32_t> first_cell(cells.size() == 0 ? 0 : blocks.names.size(), -1);
  for (std::int32_t cell = 0; cell < cells.size(); ++cell) {
    std::int32_t& first = first_cell[cells.entity(cell)];
    first = first < 0 ? cell : first;
    if (value(first) != value(cell)) {
      cells.refuse_conflict(cell, first, kind, in_quotes(fmt::format("{}", value(cell))),
                            in_quotes(fmt::format("{}", value(first))));
    }
  }
}

/// Collective. Returns the labels of this rank's cells, and the first cell of each. Returns none if
/// any two entities share a label.
NameList unshared_labels(const NameList& texts, const RowOwners& cells, const Peers& peers,
                         std::vector<std::int32_t>& first_cells) {
  EntityNames labels;
  bool is_shared = false;
  for (std::int32_t cell = 0; cell < texts.size() && !is_shared; ++cell) {
    for (const std::string_view label : split_labels(texts.name(cell))) {
      if (labels.add(label)) {
        first_cells.push_back(cell);
      }
      is_shared = is_shared || cells.entity(first_cells[labels.find(label)]) != cells.entity(cell);
    }
  }
  if (peers.any(is_shared)) {
    return {};
  }
  NameList list = labels.list();
  std::vector<EntityIndex> numbers;
  const NameDirectory directory(peers, list, numbers);
  return directory.count() < peers.sum(labels.list().size()) ? NameList() : list;
}

/// Collective. Finds a cell that holds another entity's id in place of a shared label, and so
/// constrains nothing. A label that is shared shows that the cells are true labels.
std::optional<std::int32_t> find_partner_cell(const NameList& texts, const RowOwners& cells,
                                              const EntityBlocks& blocks) {
  const Peers& peers = blocks.peers;
  std::vector<std::int32_t> first_cells;
  const NameList labels = unshared_labels(texts, cells, peers, first_cells);
  if (!peers.any(labels.size() > 0)) {
    return std::nullopt;
  }
  NameList names{std::string(blocks.names.arena),
                 {blocks.names.offsets.begin(), blocks.names.offsets.end()}};
  std::vector<EntityIndex> numbers;
  const std::vector<EntityIndex> named = NameDirectory(peers, names, numbers).find(labels.span());
  std::pair<std::int64_t, std::int32_t> least(max_count, -1);
  for (EntityIndex label = 0; label < labels.size(); ++label) {
    const std::int32_t cell = first_cells[label];
    if (named[label] != not_found && named[label] != blocks.first() + cells.entity(cell)) {
      least = std::min(least, {named[label], cell});
    }
  }
  const bool is_first = peers.least(least.first) == least.first;
  return is_first && least.second >= 0 ? std::optional(least.second) : std::nullopt;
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

void ConstraintRows::refuse_na(const Peers& peers, const LabelColumn& labels) const {
  const std::int64_t line = peers.least(labels.line_of_na > 0 ? labels.line_of_na : no_line);
  if (line != no_line && peers.any(labels.may_have_name_na)) {
    refuse_line(table_.file_name(), line,
                fmt::format("'NA' under '{}' may be a name or an empty cell; leave the cell empty, "
                            "or give --literal to take it as a name",
                            labels.role.name));
  }
}

void ConstraintRows::add_labels(const LabelColumn& labels, const RowOwners& owners,
                                const EntityBlocks& blocks, Marks& marks) const {
  const NameList cells = owners.delivery.send(labels.cells);
  if (labels.role.name == "pin") {
    require_agreement(owners, blocks, "pin", [&](auto cell) { return composed(cells.name(cell)); });
    for (std::int32_t cell = 0; cell < cells.size(); ++cell) {
      marks.add(owners.entity(cell), cells.name(cell));
    }
    return;
  }
  LabelReader reader(labels.role.name, marks, table_.file_name(), table_.options());
  for (std::int32_t cell = 0; cell < cells.size() && !blocks.peers.is_alone(); ++cell) {
    reader.preview(cells.name(cell), owners.lines().line(cell));
  }
  reader.share(blocks.peers);
  for (std::int32_t cell = 0; cell < cells.size(); ++cell) {
    reader.add(owners.entity(cell), cells.name(cell), owners.lines().line(cell));
  }
  if (labels.role.name != "needs" && !table_.options().literal) {
    if (const auto cell = find_partner_cell(cells, owners, blocks)) {
      owners.lines().refuse(
          *cell, fmt::format("{} under '{}' may name an entity, or a group that has no other "
                             "member; give both entities one label, or give --literal",
                             in_quotes(cells.name(*cell)), labels.role.name));
    }
  }
}

std::int64_t ConstraintRows::add_to(ConstraintData& constraints, const EntityBlocks& blocks,
                                    std::span<const EntityIndex> entities,
                                    const RowLines& lines) const {
  std::int64_t count = std::ssize(memory_);
  if (memory_column_) {
    const SomeRows rows(memory_rows_, entities, lines);
    const RowOwners owners(blocks, rows.entities, rows.lines);
    const std::vector<std::int64_t> memory = owners.delivery.send(memory_);
    require_agreement(owners, blocks, "memory", [&](auto cell) { return memory[cell]; });
    for (std::int32_t cell = 0; cell < owners.size(); ++cell) {
      const EntityIndex entity = owners.entity(cell);
      if (entity >= std::ssize(constraints.memory) || constraints.memory[entity] < memory[cell]) {
        constraints.set_memory(entity, memory[cell]);
      }
    }
  }
  for (const LabelColumn& labels : labels_) {
    if (labels.column) {
      refuse_na(blocks.peers, labels);
      const SomeRows rows(labels.rows, entities, lines);
      add_labels(labels, RowOwners(blocks, rows.entities, rows.lines), blocks,
                 constraints.*labels.marks);
      count += labels.cells.size();
    }
  }
  return blocks.peers.sum(count);
}

}  // namespace kinplace::detail
