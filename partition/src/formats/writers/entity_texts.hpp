#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/graphs/attributes.hpp"
#include "formats/writers/document.hpp"

namespace kinplace::detail {

/// Tests for which texts a format can write and read back. They get only UTF-8 without NULs.
struct Spelling {
  bool (*can_spell)(std::string_view text);
  /// Tells whether a label would read back as itself, and not as a missing value, say.
  bool (*can_label)(Attribute attribute, std::string_view label);
};

/// The entities' names and attributes as text, without those that a format cannot write.
class EntityTexts {
 public:
  /// The text that is written for a missing weight.
  static constexpr std::string_view no_weight = "NaN";

  /// Records in `document` the labels that are left out and the entities that are renamed.
  EntityTexts(const Hierarchy& hierarchy, const Spelling& spelling, Document& document);

  [[nodiscard]] std::string_view name(EntityIndex entity) const;
  /// Returns the attributes in which some entity differs from the default.
  [[nodiscard]] const std::vector<Attribute>& used() const { return used_; }
  /// Returns the attribute's text, or "" if it has the default. A weight is always returned.
  [[nodiscard]] std::string value(EntityIndex entity, Attribute attribute) const;

 private:
  using Texts = std::unordered_map<EntityIndex, std::string>;

  [[nodiscard]] Texts& texts_of(Attribute attribute) {
    return values_[static_cast<std::size_t>(attribute)];
  }
  void rename(const Spelling& spelling, Document& document);
  void gather_numbers();
  void gather_labels(Attribute attribute, const Spelling& spelling, Document& document);

  const Hierarchy& hierarchy_;
  Texts new_names_;
  std::array<Texts, attributes.size()> values_;
  std::vector<Attribute> used_;
};

/// Implements Spelling::can_label for DOT and GraphML.
[[nodiscard]] inline bool can_label_node(Attribute attribute, std::string_view label) {
  return attribute != Attribute::pin || !is_drawing_pin(label);
}

}  // namespace kinplace::detail
