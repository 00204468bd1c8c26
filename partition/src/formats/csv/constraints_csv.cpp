#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/files.hpp>

#include "formats/csv/constraint_rows.hpp"
#include "formats/csv/csv_rows.hpp"
#include "formats/csv/id_field.hpp"
#include "formats/warnings.hpp"
#include "model/draft.hpp"

namespace kinplace {

Hierarchy read_constraints(const std::filesystem::path& path, const Hierarchy& hierarchy,
                           const ReadOptions& options) {
  detail::CsvReader reader(path, options);
  detail::CsvHeader header(reader);
  const std::size_t id_column = header.require_id("id,pin,together");
  detail::ConstraintRows rows(header);
  detail::warn(options, header.unclaimed_warning("id, memory, pin, together, apart and needs"));
  if (!rows.has_columns()) {
    reader.fail("no column holds a constraint; name one memory, pin, together, apart or needs");
  }

  std::vector<EntityIndex> entities;
  detail::RowLines lines(reader.source().file_name());
  detail::EntityLookup lookup(hierarchy);
  for (detail::CsvRows records(reader, header, id_column); records.next();) {
    const auto row = static_cast<std::int32_t>(entities.size());
    if (row == detail::max_count) {
      reader.fail(fmt::format("a constraints file can have at most {} rows", row));
    }
    const std::string_view id = reader.field(id_column);
    const std::optional<EntityIndex> entity = detail::find_by_field(lookup, id);
    if (!entity && records.skip_total(id)) {
      continue;
    }
    if (!entity) {
      reader.fail(detail::no_such_entity(hierarchy, id) + "; correct the id, or remove the row");
    }
    entities.push_back(*entity);
    lines.add(row, reader.line());
    rows.read(reader, row, id);
  }
  detail::ConstraintData constraints = hierarchy.constraint_data();
  const auto name = [&hierarchy](EntityIndex entity) { return hierarchy.name(entity); };
  rows.add_to(constraints, {entities, lines, name}, options);
  return {hierarchy, std::move(constraints)};
}

}  // namespace kinplace
