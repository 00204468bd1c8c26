#include "formats/csv/constraint_rows.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/fields.hpp"
#include "formats/label_doubts.hpp"
#include "formats/warnings.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// Cell i stands in rows[i] and holds values[i].
template <class Value>
void require_agreement(std::span<const std::int32_t> rows, const std::vector<Value>& values,
                       const RowOwners& owners, std::string_view kind) {
  std::vector<std::int32_t> first_cell(rows.empty() ? 0 : std::ranges::max(owners.entities) + 1,
                                       -1);
  for (std::int32_t cell = 0; cell < std::ssize(rows); ++cell) {
    const EntityIndex entity = owners.entities[rows[cell]];
    std::int32_t& first = first_cell[entity];
    first = first < 0 ? cell : first;
    if (values[first] != values[cell]) {
      throw InputError(fmt::format("{}{} has {} {} here but {} on line {}; make its rows agree",
                                   owners.lines.locate(rows[cell]), in_quotes(owners.name(entity)),
                                   kind, in_quotes(fmt::to_string(values[cell])),
                                   in_quotes(fmt::to_string(values[first])),
                                   owners.lines.line(rows[first])));
    }
  }
}

/// Calls visit(row, text) for each cell but those such as NA, of which it warns.
template <class Visit>
void for_each_cell(const LabelColumn& labels, const RowLines& lines, const ReadOptions& options,
                   Visit visit) {
  bool has_warned = false;
  for (std::int32_t cell = 0; cell < std::ssize(labels.rows); ++cell) {
    const std::string_view text = labels.cells.name(cell);
    if (!marks_no_value(text)) {
      visit(labels.rows[cell], is_marked_formula(text) ? text.substr(1) : text);
    } else if (!std::exchange(has_warned, true)) {
      warn(options,
           fmt::format("{}{} under '{}' counts as an empty cell; if it is a name, use another",
                       lines.locate(labels.rows[cell]), in_quotes(text), labels.name));
    }
  }
}

void add_pins(const LabelColumn& labels, const RowOwners& owners, const ReadOptions& options,
              Marks& marks) {
  std::vector<std::int32_t> rows;
  std::vector<std::string_view> pins;
  for_each_cell(labels, owners.lines, options, [&](std::int32_t row, std::string_view pin) {
    rows.push_back(row);
    pins.push_back(pin);
  });
  if (std::ranges::all_of(pins, [](std::string_view pin) { return whole_part(pin) != pin; })) {
    std::ranges::transform(pins, pins.begin(), whole_part);
  }
  require_agreement(rows, pins, owners, "pin");
  for (std::size_t cell = 0; cell < rows.size(); ++cell) {
    marks.add(owners.entities[rows[cell]], pins[cell]);
  }
}

void add_labels(const LabelColumn& labels, const RowOwners& owners, const ReadOptions& options,
                Marks& marks) {
  bool has_warned = false;
  LabelDoubts doubts(labels.name);
  for_each_cell(labels, owners.lines, options, [&](std::int32_t row, std::string_view text) {
    if (const auto doubt = labels.name == "needs" ? std::nullopt : doubts.check(text)) {
      warn(options, owners.lines.locate(row) + *doubt);
    }
    for (const std::string_view label : split_words(text)) {
      marks.add(owners.entities[row], label);
      if (label.find_first_of(",;") != std::string_view::npos && !std::exchange(has_warned, true)) {
        warn(options,
             fmt::format("{}{} under '{}' counts as one label; only spaces separate labels",
                         owners.lines.locate(row), in_quotes(label), labels.name));
      }
    }
  });
}

}  // namespace

ConstraintRows::ConstraintRows(CsvHeader& header)
    : memory_column_(header.find("memory")), has_columns_(memory_column_.has_value()) {
  for (LabelColumn& labels : labels_) {
    labels.column = header.find(labels.name);
    has_columns_ = has_columns_ || labels.column;
  }
}

void ConstraintRows::read_cells(CsvReader& reader, std::int32_t row, std::string_view id) {
  for (LabelColumn& labels : labels_) {
    if (labels.column && !reader.field(*labels.column).empty()) {
      labels.rows.push_back(row);
      labels.cells.push_back(reader.field(*labels.column));
    }
  }
  const std::string_view size = memory_column_ ? reader.field(*memory_column_) : "";
  if (size.empty()) {
    return;
  }
  if (const std::optional<std::int64_t> bytes = reader.memory(*memory_column_)) {
    memory_rows_.push_back(row);
    memory_.push_back(*bytes);
  } else if (!marks_no_value(size)) {
    reader.fail(fmt::format(
        "the memory {} of {} is not a size; write whole bytes, or a size such as 512 MB or 8GiB",
        in_quotes(size), in_quotes(id)));
  }
}

void ConstraintRows::drop(std::int32_t row) {
  if (!memory_rows_.empty() && memory_rows_.back() == row) {
    memory_rows_.pop_back();
    memory_.pop_back();
  }
  for (LabelColumn& labels : labels_) {
    if (!labels.rows.empty() && labels.rows.back() == row) {
      labels.rows.pop_back();
    }
  }
}

void ConstraintRows::add_to(ConstraintData& constraints, const RowOwners& owners,
                            const ReadOptions& options) const {
  require_agreement(memory_rows_, memory_, owners, "memory");
  for (std::size_t cell = 0; cell < memory_.size(); ++cell) {
    const EntityIndex entity = owners.entities[memory_rows_[cell]];
    if (entity >= std::ssize(constraints.memory) || constraints.memory[entity] < memory_[cell]) {
      constraints.set_memory(entity, memory_[cell]);
    }
  }
  for (const LabelColumn& labels : labels_) {
    const auto add = labels.marks == &ConstraintData::pins ? add_pins : add_labels;
    add(labels, owners, options, constraints.*labels.marks);
  }
}

}  // namespace kinplace::detail
