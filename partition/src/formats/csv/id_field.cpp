#include "formats/csv/id_field.hpp"

#include <array>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <utf8proc.h>

#include "formats/fields.hpp"
#include "formats/text/text_decoder.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// `text` in Unicode's form C or D, or as it is if it is no UTF-8.
std::string normalised(std::string_view text, utf8proc_option_t form) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             std::ssize(text), &result, form);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

std::optional<EntityIndex> find_respelt(EntityLookup& lookup, std::string_view field) {
  const std::array spellings{
      normalised(field, UTF8PROC_COMPOSE), normalised(field, UTF8PROC_DECOMPOSE),
      // HierarchyBuilder takes any bytes as a name, and a plan is written with them.
      to_windows_1252(field),
      // Stored plans mark an id again whose hierarchy file marks it already.
      std::string(field.substr(field.starts_with("''") && is_formula(field) ? 2 : 0))};
  for (const std::string& spelling : spellings) {
    if (const auto entity = spelling == field ? std::nullopt : lookup.find(spelling)) {
      return entity;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<EntityIndex> find_by_field(EntityLookup& lookup, std::string_view field) {
  std::optional<EntityIndex> entity =
      is_marked_formula(field) ? lookup.find(field.substr(1)) : std::nullopt;
  entity = entity ? entity : lookup.find(field);
  return entity ? entity : find_respelt(lookup, field);
}

std::string no_such_entity(const Hierarchy& hierarchy, std::string_view field) {
  if (field.empty()) {
    return "the id is empty";
  }
  std::string message = "the hierarchy has no entity " + in_quotes(field);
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
