#include "formats/writers/entity_texts.hpp"

#include <utility>

#include <fmt/format.h>

#include "formats/common/labels.hpp"
#include "partition/entity_lookup.hpp"
#include "partition/hierarchy_data.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {
namespace {

/// Tells whether `bytes` is UTF-8 without NULs. The readers refuse anything else.
bool is_text(std::string_view bytes) {
  return is_utf8(bytes) && bytes.find('\0') == std::string_view::npos;
}

}  // namespace

EntityTexts::EntityTexts(const Hierarchy& hierarchy, const Spelling& spelling, Document& document)
    : hierarchy_(hierarchy) {
  rename(spelling, document);
  for (EntityIndex entity = 0; entity < hierarchy.entity_count() && used_.empty(); ++entity) {
    if (hierarchy.weight(entity) != 1 || hierarchy.weight_count() > 1) {
      used_.push_back(Attribute::weight);
    }
  }
  gather_numbers();
  for (const Attribute attribute : attributes) {
    if (attribute >= Attribute::pin) {
      gather_labels(attribute, spelling, document);
    }
    if (!texts_of(attribute).empty()) {
      used_.push_back(attribute);
    }
  }
}

std::string_view EntityTexts::name(EntityIndex entity) const {
  const auto renamed = new_names_.find(entity);
  return renamed == new_names_.end() ? hierarchy_.name(entity) : renamed->second;
}

std::string EntityTexts::value(EntityIndex entity, Attribute attribute) const {
  if (attribute == Attribute::weight) {
    const double weight = hierarchy_.weight(entity);
    return weight == 0 && !hierarchy_.has_weight(entity) ? std::string(no_weight)
                                                         : fmt::format("{}", weight);
  }
  const Texts& texts = values_[static_cast<std::size_t>(attribute)];
  const auto found = texts.find(entity);
  return found == texts.end() ? std::string() : found->second;
}

void EntityTexts::rename(const Spelling& spelling, Document& document) {
  EntityLookup lookup(hierarchy_);
  for (EntityIndex entity = 0; entity < hierarchy_.entity_count(); ++entity) {
    const std::string_view name = hierarchy_.name(entity);
    if (!is_text(name) || !spelling.can_spell(name)) {
      document.lose("names that it cannot spell", name, "the Nth entity is named entity_N");
      std::string& new_name = new_names_[entity] = fmt::format("entity_{}", entity + 1);
      while (lookup.find(new_name)) {
        new_name += '_';
      }
    }
  }
}

void EntityTexts::gather_numbers() {
  const HierarchyData& data = hierarchy_.data();
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (std::string weight = family_weight_text(data, family);
        data.parents[family] != no_parent && weight != "1") {
      texts_of(Attribute::family_weight)[data.parents[family]] = std::move(weight);
    }
  }
  const std::vector<std::int64_t>& memory = hierarchy_.constraint_data().memory;
  for (EntityIndex entity = 0; entity < std::ssize(memory); ++entity) {
    if (memory[entity] > 0) {
      texts_of(Attribute::memory)[entity] = std::to_string(memory[entity]);
    }
  }
}

void EntityTexts::gather_labels(Attribute attribute, const Spelling& spelling, Document& document) {
  const Marks& marks = hierarchy_.constraint_data().*marks_of(attribute);
  const bool is_pin = attribute == Attribute::pin;
  Texts& texts = texts_of(attribute);
  for (const Marks::Mark& mark : marks.all()) {
    const std::string& label = marks.label(mark.label);
    const bool is_one_word =
        trimmed(label) == label &&
        (is_pin || split_labels(label) == std::vector<std::string_view>{label});
    if (!is_one_word || !is_text(label) || !spelling.can_spell(label) ||
        !spelling.can_label(attribute, label)) {
      document.lose(fmt::format("'{}' labels that would not read back", name_of(attribute)),
                    hierarchy_.name(mark.entity));
    } else if (is_pin && texts.contains(mark.entity)) {
      document.lose("second pins", hierarchy_.name(mark.entity));
    } else {
      std::string& text = texts[mark.entity];
      text.append(text.empty() ? "" : " ").append(label);
    }
  }
}

}  // namespace kinplace::detail
