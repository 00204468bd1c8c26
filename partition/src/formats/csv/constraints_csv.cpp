#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/files.hpp>

#include "formats/csv/constraint_rows.hpp"
#include "model/draft.hpp"
#include "partition/entity_table.hpp"

namespace kinplace {
namespace detail {
namespace {

void doubt_other_columns(CsvTable& table) {
  for (const std::size_t column : table.unclaimed()) {
    if (table.name_of(column).names({"node", "host hostname rank group tag tags"})) {
      table.refuse_if_filled(column, false,
                             "it may be meant as a constraint; name it pin, together, apart or "
                             "needs, or give --literal to ignore it");
    }
  }
}

}  // namespace

Hierarchy read_constraints(const Peers& peers, const std::filesystem::path& path,
                           const Hierarchy& block, const ReadOptions& options) {
  using namespace column;
  SharedFile file(peers, [&] { return InputFile(path, options); });
  EntityTable rows(file, block, options,
                   {{id}, {memory, pin, together, apart, needs}, "id,pin,together"});
  std::optional<ConstraintRows> cells;
  std::int32_t row = 0;
  const auto claim = [&](CsvTable& table) {
    const std::size_t id_column = require_id_column(table);
    cells.emplace(table);
    doubt_other_columns(table);
    row = 0;
    return id_column;
  };
  rows.read(
      {claim, [&](CsvTable&, std::string_view name, EntityIndex) { cells->read(row++, name); }});
  rows.finish();

  ConstraintData constraints = block.constraint_data();
  const bool has_none =
      cells->add_to(constraints, rows.blocks(), rows.entities(), rows.lines()) == 0 &&
      peers.any(row > 0);
  const CsvTable& table = rows.table();
  const std::vector<std::size_t> ignored = table.unclaimed();
  if (!cells->has_columns() || (has_none && !ignored.empty() && !options.literal)) {
    refuse_line(
        table.file_name(), table.sample()[0].line,
        fmt::format(
            "no column holds a constraint{}; name one memory, pin, together, apart or needs",
            ignored.empty() ? "" : ", and " + table.list_of(ignored) + " is not read"));
  }
  return constrained(peers, block, std::move(constraints));
}

}  // namespace detail

Hierarchy read_constraints(const std::filesystem::path& path, const Hierarchy& hierarchy,
                           const ReadOptions& options) {
  return detail::read_constraints(detail::Peers::alone(), path, hierarchy, options);
}

}  // namespace kinplace
