#pragma once

#include <string_view>

#include "partition/entity_lookup.hpp"
#include "partition/entity_table.hpp"

namespace kinplace::detail {

/// Iterates over a table whose rows refer to the entities of a hierarchy: values, constraints or a
/// plan. An id may have the apostrophe that append_csv_field puts before a formula.
class EntityRows {
 public:
  /// The caller must have claimed its columns, and `table` must outlive this. Throws InputError.
  EntityRows(CsvTable& table, std::size_t id_column, const Hierarchy& hierarchy);

  /// Moves to the next row, skipping rows of totals. Returns false at the end. Throws InputError.
  [[nodiscard]] bool next();

  /// Returns the current row's entity, or not_found.
  [[nodiscard]] EntityIndex entity() const { return entity_; }
  [[nodiscard]] std::string_view id() const { return table_.field(id_column_); }

  /// Throws an InputError that ends with `advice` unless the row's id names an entity.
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
