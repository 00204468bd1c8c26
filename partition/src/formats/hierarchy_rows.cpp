#include "formats/hierarchy_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/csv_header.hpp"
#include "formats/fields.hpp"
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
};

Columns find_columns(CsvHeader& header) {
  constexpr std::string_view example = "id,parent,weight";
  static_cast<void>(header.find("command"));
  return {.id = header.require("id", example),
          .parent = header.require("parent", example),
          .weight = header.find("weight"),
          .family_weight = header.find("family_weight")};
}

[[noreturn]] void refuse_weight(const CsvReader& reader, std::string_view id, std::string_view kind,
                                std::string_view text, std::optional<double> value) {
  const std::string_view fault =
      !value ? "is not a number; write one such as 12 or 0.5, with no unit or marks "
               "between thousands"
      : std::isfinite(*value) ? "is negative; it must be 0 or more"
                              : "is not finite; give a number, 0 or more";
  reader.fail(fmt::format("the {} {} of {} {}", kind, in_quotes(text), in_quotes(id), fault));
}

double read_any_weight(CsvReader& reader, std::size_t column, std::string_view id,
                       std::string_view kind) {
  if (reader.field(column).empty()) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const std::optional<double> value = reader.number(column);
  if (!value || !std::isfinite(*value) || *value < 0) {
    refuse_weight(reader, id, kind, reader.field(column), value);
  }
  return *value;
}

double read_weight(CsvReader& reader, std::size_t column, std::string_view id,
                   std::string_view kind) {
  const std::optional<std::int64_t> whole = parse_whole_number(reader.field(column));
  return whole ? static_cast<double>(*whole) : read_any_weight(reader, column, id, kind);
}

void add_row(CsvReader& reader, const Columns& columns, HierarchyRows& rows) {
  const std::string_view id = reader.field(columns.id);
  if (id.empty()) {
    reader.fail("the id is empty; name the entity or remove the row");
  }
  // Every row may bring a new parent as well.
  if (rows.ids.size() == max_count / 2) {
    reader.fail(fmt::format("a hierarchy file can have at most {} rows", max_count / 2));
  }
  rows.lines.add(rows.ids.size(), reader.line());
  rows.constraints.read(reader, rows.ids.size(), id);
  rows.ids.push_back(id);
  const std::string_view parent = reader.field(columns.parent);
  if (rows.parent_positions.empty() || rows.parents.name(rows.parent_positions.back()) != parent) {
    rows.parents.push_back(parent);
  }
  rows.parent_positions.push_back(rows.parents.size() - 1);
  if (columns.weight) {
    rows.weights.push_back(read_weight(reader, *columns.weight, id, "weight"));
  }
  if (columns.family_weight) {
    rows.family_weights.push_back(read_weight(reader, *columns.family_weight, id, "family weight"));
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

HierarchyRows read_hierarchy_rows(const std::filesystem::path& path, const ReadOptions& options) {
  CsvReader reader(path);
  CsvHeader header(reader);
  const Columns columns = find_columns(header);
  HierarchyRows rows{.constraints = ConstraintRows(header),
                     .lines = RowLines(reader.source().file_name())};
  warn(options,
       header.unclaimed_warning(
           "id, parent, weight, family_weight, memory, pin, together, apart, needs and command"));

  constexpr EntityIndex sample_rows = 1 << 14;
  bool has_short_row = false;
  while (reader.next()) {
    header.require_fit(reader);
    add_row(reader, columns, rows);
    if (reader.fields().size() <= columns.parent && !std::exchange(has_short_row, true)) {
      warn(options,
           fmt::format("{}the row ends before its parent, so {} counts as a root",
                       reader.source().locate(reader.line()), in_quotes(reader.field(columns.id))));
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
