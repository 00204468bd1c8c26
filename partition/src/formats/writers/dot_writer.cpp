#include <string>

#include "formats/writers/entity_texts.hpp"
#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {
namespace {

/// Tells whether DOT can quote `text`. An unpaired backslash would escape a quote or line end.
bool fits_in_quotes(std::string_view text) {
  bool is_escaped = false;
  for (const char letter : text) {
    if (is_escaped && (letter == '"' || letter == '\n' || letter == '\r')) {
      return false;
    }
    is_escaped = letter == '\\' && !is_escaped;
  }
  return !is_escaped;
}

/// Tells whether `text` can go in quotes, or else in angle brackets, where <, > and & are markup.
bool dot_can_spell(std::string_view text) {
  return fits_in_quotes(text) || text.find_first_of("<>&") == std::string_view::npos;
}

std::string dot_id(std::string_view text) {
  if (!fits_in_quotes(text)) {
    return std::string("<").append(text).append(">");
  }
  std::string id = "\"";
  for (const char letter : text) {
    id.append(letter == '"' ? 1 : 0, '\\').push_back(letter);
  }
  return id + '"';
}

void write_dot_node(const EntityTexts& texts, EntityIndex entity, Document& document) {
  document.append({"  ", dot_id(texts.name(entity))});
  bool has_list = false;
  for (const Attribute attribute : texts.used()) {
    if (const std::string value = texts.value(entity, attribute); !value.empty()) {
      document.append({has_list ? ", " : " [", name_of(attribute), "=", dot_id(value)});
      has_list = true;
    }
  }
  document.text += has_list ? "];\n" : ";\n";
}

void write_family(const HierarchyData& data, const EntityTexts& texts, FamilyIndex family,
                  bool is_directed, Document& document) {
  const std::span<const EntityIndex> children = data.children(family);
  if (data.parents[family] != no_parent) {
    const std::string parent = dot_id(texts.name(data.parents[family]));
    for (const EntityIndex child : children) {
      document.append({"  ", parent, " -> ", dot_id(texts.name(child)), ";\n"});
    }
  } else if (is_directed) {
    document.lose("families with no parent beside those with one", data.name(children[0]));
  } else if (children.size() > 2) {
    document.lose("families of over two with no parent", data.name(children[0]));
  } else {
    document.append(
        {"  ", dot_id(texts.name(children.front())), " -- ", dot_id(texts.name(children.back()))});
    const std::string weight = family_weight_text(data, family);
    document.text += weight == "1" ? ";\n" : " [weight=" + weight + "];\n";
  }
}

}  // namespace

void write_dot(const Hierarchy& hierarchy, Document& document) {
  const HierarchyData& data = hierarchy.data();
  const EntityTexts texts(hierarchy, {dot_can_spell, can_label_node}, document);
  lose_further_weights(hierarchy, document);
  const bool is_directed = data.parents.empty() || data.parents.front() != no_parent;
  document.text += is_directed ? "digraph {\n" : "graph {\n";
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    write_dot_node(texts, entity, document);
  }
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    write_family(data, texts, family, is_directed, document);
  }
  document.text += "}\n";
}

}  // namespace kinplace::detail
