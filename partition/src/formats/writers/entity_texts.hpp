#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/graphs/attributes.hpp"
#include "formats/writers/document.hpp"

namespace kinplace::detail {

/// What a format can spell so that it reads back. It is asked only of valid UTF-8 without NULs.
struct Spelling {
  bool (*can_spell)(std::string_view text);
  /// Whether a label would not be taken for something else.
  bool (*can_label)(Attribute attribute, std::string_view label);
};

/// The names and attributes of the entities as text, without what a format cannot spell.
class EntityTexts {
 public:
  /// The value of a weight that the file did not give.
  static constexpr std::string_view no_weight = "NaN";

  /// Notes what is left out or renamed in `document`.
  EntityTexts(const Hierarchy& hierarchy, const Spelling& spelling, Document& document);

  [[nodiscard]] std::string_view name(EntityIndex entity) const;
  /// The attributes in which some entity differs from the default.
  [[nodiscard]] const std::vector<Attribute>& used() const { return used_; }
  /// Empty for a default, but for a weight.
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

/// A Spelling's can_label for DOT and GraphML.
[[nodiscard]] inline bool can_label_node(Attribute attribute, std::string_view label) {
  return attribute != Attribute::pin || !is_drawing_pin(label);
}

}  // namespace kinplace::detail
