#include "formats/csv/hierarchy_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/csv/csv_rows.hpp"
#include "formats/csv/hierarchy_traces.hpp"
#include "formats/fields.hpp"
#include "formats/text/limit_checks.hpp"
#include "formats/warnings.hpp"
#include "model/draft.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

struct Columns {
  std::size_t id = 0;
  std::size_t parent = 0;
  std::optional<std::size_t> weight{};
  std::optional<std::size_t> family_weight{};
  std::optional<std::size_t> command{};
};

Columns find_columns(CsvHeader& header, const ReadOptions& options, bool needs_commands) {
  constexpr std::string_view example =
      "id,parent,weight (or say which to take with --id-column and --parent-column)";
  const std::optional<std::size_t> id = header.chosen(options.id_column, "id");
  const std::optional<std::size_t> parent = header.chosen(options.parent_column, "parent");
  const std::optional<std::size_t> weight = header.chosen(options.weight_column, "weight");
  Columns columns{
      .id = id ? *id : header.require("id", example, other_id_names),
      .parent = parent ? *parent : header.require("parent", example, other_parent_names),
      .weight = weight ? weight : header.find_numbers("weight", other_weight_names),
      .family_weight = header.find_numbers("family_weight")};
  if (needs_commands) {
    columns.command = header.require("command", "id,parent,command");
  } else if (!options.name_unused) {
    header.ignore("command");
  }
  return columns;
}

[[noreturn]] void refuse_weight(const CsvReader& reader, std::string_view id, std::string_view kind,
                                std::string_view text, std::optional<double> value) {
  const std::string_view fault =
      !value                  ? "is not a number; write one such as 12 or 0.5, with no unit"
      : std::isfinite(*value) ? "is negative; it must be 0 or more"
                              : "is not finite; give a number, 0 or more";
  reader.fail(fmt::format("the {} {} of {} {}", kind, in_quotes(text), in_quotes(id), fault));
}

double read_any_weight(CsvReader& reader, std::size_t column, std::string_view id,
                       std::string_view kind) {
  const std::string_view text = reader.field(column);
  const std::optional<double> value = text.empty() ? std::nullopt : reader.number(column);
  // A dash is no empty cell here, since an accounting format writes it for 0.
  if (text.empty() || (!value && marks_no_value(text) && !is_dash(text))) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (!value || !std::isfinite(*value) || *value < 0) {
    refuse_weight(reader, id, kind, text, value);
  }
  return *value;
}

double read_weight(CsvReader& reader, std::size_t column, std::string_view id,
                   std::string_view kind) {
  const std::optional<std::int64_t> whole = parse_whole_number(reader.field(column));
  return whole ? static_cast<double>(*whole) : read_any_weight(reader, column, id, kind);
}

bool ends_in(const NameList& names, std::string_view name) {
  // Names mostly differ in their last byte, which is quicker to compare than the whole.
  return names.size() > 0 && (name.empty() || names.arena.ends_with(name.back())) &&
         names.name(names.size() - 1) == name;
}

/// Skips what AutoSum leaves below a table: a row with no label.
bool skip_bare_sum(CsvReader& reader, const Columns& columns, const HierarchyRows& rows) {
  if (!reader.field(columns.id).empty() || !reader.field(columns.parent).empty() ||
      !columns.weight) {
    return false;
  }
  const std::optional<double> weight = reader.number(*columns.weight);
  if (!weight || !is_sum_of(*weight, rows.weights)) {
    return false;
  }
  reader.warn(reader.line(),
              "skipping this row with no id, whose weight is the sum of those above");
  return true;
}

/// Warns if the row looks as if it had been made a comment.
bool doubt_comment(const CsvReader& reader) {
  const std::string_view first = reader.field(0);
  if (!first.starts_with("# ") || reader.is_quoted(0)) {
    return false;
  }
  reader.warn(reader.line(),
              fmt::format("{} has cells beside it, so the row counts; remove it if it is a "
                          "comment, or else put that cell in quotes",
                          in_quotes(first)));
  return true;
}

void add_row(CsvReader& reader, const Columns& columns, HierarchyRows& rows) {
  const std::string_view id = reader.field(columns.id);
  if (id.empty()) {
    reader.fail("the id is empty; name the entity or remove the row");
  }
  if (rows.ids.size() == max_rows) {
    reader.fail(fmt::format("a hierarchy file can have at most {} rows", max_rows));
  }
  const std::string_view parent = reader.field(columns.parent);
  if (id.size() + parent.size() > max_id_size) {  // spares the usual row two calls
    require_short_id(id, reader.source().file_name(), reader.line());
    require_short_id(parent, reader.source().file_name(), reader.line());
  }
  rows.lines.add(rows.ids.size(), reader.line());
  rows.constraints.read(reader, rows.ids.size(), id);
  rows.ids.push_back(id);
  if (!ends_in(rows.parents, parent)) {
    rows.parents.push_back(parent);
  }
  rows.parent_positions.push_back(rows.parents.size() - 1);
  if (columns.weight) {
    rows.weights.push_back(read_weight(reader, *columns.weight, id, "weight"));
  }
  if (columns.family_weight) {
    rows.family_weights.push_back(read_weight(reader, *columns.family_weight, id, "family weight"));
  }
  if (columns.command) {
    rows.commands.emplace_back(reader.field(*columns.command));
  }
}

/// Makes room for the whole file, given the fraction that has been read. Growing by doubling would
/// touch twice the memory, and room that stays untouched costs none.
void reserve_rest(HierarchyRows& rows, double progress) {
  const auto reserve = [progress](auto& list) {
    list.reserve(static_cast<std::size_t>(1.5 * static_cast<double>(list.size()) / progress));
  };
  if (progress > 0) {
    for (NameList* names : {&rows.ids, &rows.parents}) {
      reserve(names->arena);
      reserve(names->offsets);
    }
    reserve(rows.parent_positions);
    reserve(rows.weights);
    reserve(rows.family_weights);
  }
}

}  // namespace

HierarchyRows read_hierarchy_rows(InputFile file, const ReadOptions& options, bool needs_commands) {
  CsvReader reader(std::move(file), options);
  CsvHeader header(reader);
  const Columns columns = find_columns(header, options, needs_commands);
  HierarchyRows rows{.constraints = ConstraintRows(header),
                     .lines = RowLines(reader.source().file_name())};
  warn(options, header.unclaimed_warning(
                    "id, parent, weight, family_weight, memory, pin, together, apart and needs"));

  constexpr EntityIndex sample_rows = 1 << 14;
  bool has_short_row = false;
  bool has_comment = false;
  // Under the header child,parent, a row child,parent is data if an entity is named parent.
  const auto has_parent = [&, seen = EntityIndex{0}]() mutable {
    while (seen < rows.ids.size() && rows.ids.name(seen) != reader.field(columns.parent)) {
      ++seen;
    }
    return seen < rows.ids.size();
  };
  for (CsvRows records(reader, header, columns.id, has_parent); records.next();) {
    if (skip_bare_sum(reader, columns, rows)) {
      continue;
    }
    has_comment = has_comment || doubt_comment(reader);
    add_row(reader, columns, rows);
    if (reader.fields().size() <= columns.parent && !std::exchange(has_short_row, true)) {
      reader.warn(reader.line(),
                  fmt::format("the row ends before its parent, so {} counts as a root",
                              in_quotes(reader.field(columns.id))));
    }
    if (rows.ids.size() == sample_rows) {
      reserve_rest(rows, reader.source().progress());
    }
  }
  if (rows.ids.size() == 0) {
    throw InputError(
        fmt::format("{}: the file has a header but no entities", reader.source().file_name()));
  }
  return rows;
}

}  // namespace kinplace::detail
