#pragma once

#include <string>
#include <string_view>

#include "partition/entity_lookup.hpp"
#include "partition/tables/csv_table.hpp"

namespace kinplace::detail {

/// Claims the ids of a table that goes with a hierarchy. They may be named as the hierarchy's are.
[[nodiscard]] std::size_t require_id_column(CsvTable& table);

/// Moves through a table whose rows are about the entities of a hierarchy: values, constraints or a
/// plan. An id may have the apostrophe that append_csv_field puts before a formula.
class EntityRows {
 public:
  /// The table's columns are claimed, and it must outlive this. Throws InputError.
  EntityRows(CsvTable& table, std::size_t id_column, const Hierarchy& hierarchy);

  /// Moves to the next row, past any of totals. False at the end. Throws InputError.
  [[nodiscard]] bool next();

  /// The row's entity, or not_found.
  [[nodiscard]] EntityIndex entity() const { return entity_; }
  [[nodiscard]] std::string_view id() const { return table_.field(id_column_); }

  /// Throws InputError, which ends with `advice`, unless the row has an entity.
  void require_entity(std::string_view advice) const;

 private:
  [[nodiscard]] EntityIndex find(std::string_view id);

  CsvTable& table_;
  std::size_t id_column_;
  Hierarchy hierarchy_;
  EntityLookup lookup_;
  EntityIndex entity_ = not_found;
};

}  // namespace kinplace::detail
