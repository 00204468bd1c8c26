#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/names.hpp"

namespace kinplace::detail {

/// The entity that a CSV field names, with or without the apostrophe that append_csv_field puts
/// before a formula. Failing that, the field's accents are composed or taken apart, since macOS
/// and other systems store them differently.
[[nodiscard]] std::optional<EntityIndex> find_by_field(EntityLookup& lookup,
                                                       std::string_view field);

/// "the hierarchy has no entity 'x'", and what may have become of the id.
[[nodiscard]] std::string no_such_entity(const Hierarchy& hierarchy, std::string_view field);

}  // namespace kinplace::detail
