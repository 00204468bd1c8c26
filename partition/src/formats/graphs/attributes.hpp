#pragma once

#include <array>
#include <string_view>

#include "partition/constraint_data.hpp"
#include "partition/tables/column_names.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {

/// The properties of an entity besides its name and links: CSV columns, DOT or GraphML attributes.
enum class Attribute { weight, family_weight, memory, pin, together, apart, needs };

inline constexpr std::array attributes{
    Attribute::weight,   Attribute::family_weight, Attribute::memory, Attribute::pin,
    Attribute::together, Attribute::apart,         Attribute::needs};

/// The column names of each Attribute, in the enumeration's order.
inline constexpr std::array attribute_roles{column::weight, column::family_weight, column::memory,
                                            column::pin,    column::together,      column::apart,
                                            column::needs};

[[nodiscard]] inline std::string_view name_of(Attribute attribute) {
  return attribute_roles[static_cast<std::size_t>(attribute)].name;
}

/// Returns the member of ConstraintData that holds the labels of pin, together, apart or needs.
[[nodiscard]] inline Marks ConstraintData::* marks_of(Attribute attribute) {
  return attribute == Attribute::pin        ? &ConstraintData::pins
         : attribute == Attribute::together ? &ConstraintData::together
         : attribute == Attribute::apart    ? &ConstraintData::apart
                                            : &ConstraintData::needs;
}

/// Tells whether a `pin` value is Graphviz's own boolean, which fixes a node in a drawing.
[[nodiscard]] inline bool is_drawing_pin(std::string_view text) {
  return is_among(lower_case(text), "true false yes no");
}

}  // namespace kinplace::detail
