#include "formats/id_field.hpp"

#include <fmt/format.h>

#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// Whether `text` has one of the combining accents U+0300 to U+033F.
bool has_separate_accent(std::string_view text) {
  return text.find('\xCC') != std::string_view::npos;
}

}  // namespace

std::string no_such_entity(const Hierarchy& hierarchy, std::string_view field) {
  std::string message = "the hierarchy has no entity " + in_quotes(field);
  if (has_separate_accent(field)) {
    return message + " (its accents are separate characters, as macOS stores them)";
  }
  const std::optional<double> number = parse_number(field);
  const std::string lowered = lower_case(field);
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    const std::string_view name = hierarchy.name(entity);
    if (number && parse_number(name) == number) {
      return message +
             fmt::format(" (it has {}; ids are text, so keep programs from saving them as numbers)",
                         in_quotes(name));
    }
    if (name.size() == field.size() && lower_case(name) == lowered) {
      return message + fmt::format(" (it has {}, and letter case counts)", in_quotes(name));
    }
  }
  return message;
}

}  // namespace kinplace::detail
