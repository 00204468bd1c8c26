#include "partition/entity_rows.hpp"

#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {

EntityRows::EntityRows(CsvTable& table, std::size_t id_column, const Hierarchy& hierarchy)
    : table_(table), id_column_(id_column), hierarchy_(hierarchy), lookup_(hierarchy) {
  table.start_rows(id_column);
  for (const Record& title : table.titles()) {
    if (std::ssize(title.cells) - std::ranges::count(title.cells, "") > 1 &&
        !table.options().literal && find(title.cell(id_column)) != not_found) {
      refuse_line(table.file_name(), title.line,
                  "this row may be data or a title; move the header above it, or give --literal to "
                  "skip it");
    }
  }
}

EntityIndex EntityRows::find(std::string_view id) {
  const std::optional<EntityIndex> entity = lookup_.find(unmarked(id));
  // A plan file may add a second apostrophe to an id that had one in the hierarchy file.
  return entity
             ? *entity
             : lookup_.find(id).value_or(lookup_.find(unmarked(unmarked(id))).value_or(not_found));
}

bool EntityRows::next() {
  while (table_.next([this] { return find(id()) != not_found; })) {
    entity_ = find(id());
    if (entity_ != not_found || !is_total_label(id()) || table_.options().literal) {
      return true;
    }
    table_.warn(table_.line(),
                fmt::format("skipping the row {}, which is no entity", in_quotes(id())));
  }
  table_.finish();
  return false;
}

void EntityRows::require_entity(std::string_view advice) const {
  if (entity_ != not_found) {
    return;
  }
  std::string cause =
      id().empty() ? "the id is empty" : "the hierarchy has no entity " + in_quotes(id());
  const std::string key = lookalike_key(id());
  for (EntityIndex entity = 0; entity < hierarchy_.entity_count(); ++entity) {
    if (lookalike_key(hierarchy_.name(entity)) == key) {
      cause += fmt::format(" (it has {}; ids are text, and must match)",
                           in_quotes(hierarchy_.name(entity)));
      break;
    }
  }
  table_.fail(fmt::format("{}; {}", cause,
                          is_utf8(id()) ? advice : "name the file's encoding with --encoding"));
}

}  // namespace kinplace::detail
