#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/fields.hpp"
#include "model/names.hpp"

namespace kinplace::detail {

/// The entity that a CSV field names, with or without the apostrophe that append_csv_field puts
/// before a formula.
[[nodiscard]] inline std::optional<EntityIndex> find_by_field(EntityLookup& lookup,
                                                              std::string_view field) {
  if (is_marked_formula(field)) {
    if (const std::optional<EntityIndex> entity = lookup.find(field.substr(1))) {
      return entity;
    }
  }
  return lookup.find(field);
}

/// "the hierarchy has no entity 'x'", and what may have become of the id.
[[nodiscard]] std::string no_such_entity(const Hierarchy& hierarchy, std::string_view field);

}  // namespace kinplace::detail
