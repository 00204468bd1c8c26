#include <algorithm>
#include <string>

#include "formats/writers/entity_texts.hpp"
#include "partition/hierarchy_data.hpp"

namespace kinplace::detail {
namespace {

/// XML 1.0 has no way to write most control characters, or U+FFFE and U+FFFF.
bool xml_can_spell(std::string_view text) {
  const auto is_control = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' && letter != '\t' && letter != '\n' &&
           letter != '\r';
  };
  return std::ranges::none_of(text, is_control) &&
         text.find("\xEF\xBF\xBE") == std::string_view::npos &&
         text.find("\xEF\xBF\xBF") == std::string_view::npos;
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("<>&\"\t\n\r").find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result.append("&#").append(std::to_string(letter)).append(";");
    }
  }
  return result;
}

void write_keys(const EntityTexts& texts, bool has_parentless, Document& document) {
  for (const Attribute attribute : texts.used()) {
    const std::string_view type = attribute < Attribute::memory    ? "double"
                                  : attribute == Attribute::memory ? "long"
                                                                   : "string";
    document.append({R"(  <key id=")", name_of(attribute), R"(" for="node" attr.name=")",
                     name_of(attribute), R"(" attr.type=")", type, "\"/>\n"});
  }
  for (const std::string_view element : {"edge", "hyperedge"}) {
    if (has_parentless) {
      document.append({R"(  <key id=")", element, R"(_weight" for=")", element,
                       R"(" attr.name="weight" attr.type="double"/>)", "\n"});
    }
  }
}

void write_xml_node(const EntityTexts& texts, EntityIndex entity, Document& document) {
  document.append({R"(    <node id=")", escaped(texts.name(entity)), "\">"});
  for (const Attribute attribute : texts.used()) {
    if (const std::string value = texts.value(entity, attribute); !value.empty()) {
      document.append({R"(<data key=")", name_of(attribute), "\">", escaped(value), "</data>"});
    }
  }
  document.text += "</node>\n";
}

/// Writes an <edge> start tag without its closing bracket.
void open_edge(std::string_view source, std::string_view target, Document& document) {
  document.append(
      {R"(    <edge source=")", escaped(source), R"(" target=")", escaped(target), "\""});
}

void write_parentless(const HierarchyData& data, const EntityTexts& texts, FamilyIndex family,
                      bool is_directed, Document& document) {
  const std::span<const EntityIndex> members = data.children(family);
  const std::string_view element = members.size() > 2 ? "hyperedge" : "edge";
  if (members.size() > 2) {
    document.text += "    <hyperedge>";
    for (const EntityIndex member : members) {
      document.append({R"(<endpoint node=")", escaped(texts.name(member)), "\"/>"});
    }
  } else {
    open_edge(texts.name(members.front()), texts.name(members.back()), document);
    document.text += is_directed ? R"( directed="false">)" : ">";
  }
  if (const std::string weight = family_weight_text(data, family); weight != "1") {
    document.append({R"(<data key=")", element, R"(_weight">)", weight, "</data>"});
  }
  document.append({"</", element, ">\n"});
}

}  // namespace

void write_graphml(const Hierarchy& hierarchy, Document& document) {
  const HierarchyData& data = hierarchy.data();
  const EntityTexts texts(hierarchy, {xml_can_spell, can_label_node}, document);
  lose_further_weights(hierarchy, document);
  const bool is_directed = data.parents.empty() || data.parents.front() != no_parent;
  document.text += R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
)";
  write_keys(texts, !data.parents.empty() && data.parents.back() == no_parent, document);
  document.append({R"(  <graph edgedefault=")", is_directed ? "directed" : "undirected", "\">\n"});
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    write_xml_node(texts, entity, document);
  }
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (data.parents[family] == no_parent) {
      write_parentless(data, texts, family, is_directed, document);
      continue;
    }
    for (const EntityIndex child : data.children(family)) {
      open_edge(texts.name(data.parents[family]), texts.name(child), document);
      document.text += "/>\n";
    }
  }
  document.text += "  </graph>\n</graphml>\n";
}

}  // namespace kinplace::detail
