#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/files.hpp>

#include "formats/csv/constraint_rows.hpp"
#include "partition/entity_rows.hpp"
#include "partition/text/input_limits.hpp"

namespace kinplace {

Hierarchy read_constraints(const std::filesystem::path& path, const Hierarchy& hierarchy,
                           const ReadOptions& options) {
  using namespace detail::column;
  detail::CsvTable table(detail::InputFile(path, options), options,
                         {{id}, {memory, pin, together, apart, needs}, "id,pin,together"});
  const std::int64_t header_line = table.line();
  const std::size_t id_column = detail::require_id_column(table);
  detail::ConstraintRows cells(table);
  const std::vector<std::size_t> ignored = table.unclaimed();
  for (const std::size_t column : ignored) {
    if (table.name_of(column).names({"node", "host hostname rank group tag tags"})) {
      table.refuse_if_filled(column, false,
                             "it may be meant as a constraint; name it pin, together, apart or "
                             "needs, or give --literal to ignore it");
    }
  }

  std::vector<EntityIndex> entities;
  detail::RowLines lines(table.file_name());
  for (detail::EntityRows rows(table, id_column, hierarchy); rows.next();) {
    const auto row = static_cast<std::int32_t>(entities.size());
    if (row == detail::max_count) {
      table.fail(fmt::format("a constraints file can have at most {} rows", row));
    }
    rows.require_entity("correct the id, or remove the row");
    entities.push_back(rows.entity());
    lines.add(row, table.line());
    cells.read(row, rows.id());
  }
  detail::ConstraintData constraints = hierarchy.constraint_data();
  const auto name_of = [&hierarchy](EntityIndex entity) { return hierarchy.name(entity); };
  const bool has_none =
      cells.add_to(constraints, entities, lines, name_of, hierarchy.entity_count()) == 0 &&
      !entities.empty();
  if (!cells.has_columns() || (has_none && !ignored.empty() && !options.literal)) {
    detail::refuse_line(
        table.file_name(), header_line,
        fmt::format(
            "no column holds a constraint{}; name one memory, pin, together, apart or needs",
            ignored.empty() ? "" : ", and " + table.list_of(ignored) + " is not read"));
  }
  return {hierarchy, std::move(constraints)};
}

}  // namespace kinplace
