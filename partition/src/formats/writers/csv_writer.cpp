#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/writers/entity_texts.hpp"
#include "partition/hierarchy_data.hpp"
#include "partition/tables/csv_table.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

/// Rejects a leading byte-order mark, which the reader would drop as the start of a joined file.
bool csv_can_spell(std::string_view text) {
  return !text.starts_with(byte_order_mark);
}

/// Rejects labels that would not read back: NA is read as an empty cell, and a pin 3.0 as 3.
bool can_label_cell(Attribute attribute, std::string_view label) {
  return !marks_no_value(label) && (attribute != Attribute::pin || whole_part(label) == label);
}

/// Appends an id, in quotes if the reader could take it for a comment or a row of totals. Returns
/// whether it got an apostrophe.
bool append_id(std::string& text, std::string_view id, bool is_raw) {
  const std::size_t start = text.size();
  const bool is_marked = append_csv_field(text, id, is_raw);
  if (text[start] != '"' && (id.starts_with('#') || is_total_label(id))) {
    text.insert(start, 1, '"').push_back('"');
  }
  return is_marked;
}

void append_further_weights(std::string& text, const Hierarchy& hierarchy, EntityIndex entity) {
  for (int which = 1; which < hierarchy.weight_count(); ++which) {
    const double weight = hierarchy.weight(entity, which);
    text += weight == 0 && !hierarchy.has_weight(entity, which) ? "," : fmt::format(",{}", weight);
  }
}

/// Returns the (entity, parent) of each row, sorted.
std::vector<std::pair<EntityIndex, EntityIndex>> list_rows(const HierarchyData& data,
                                                           Document& document) {
  std::vector<std::pair<EntityIndex, EntityIndex>> rows;
  std::vector<bool> has_parent(data.entity_count());
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (data.parents[family] == no_parent) {
      document.lose("families with no parent", data.name(data.children(family)[0]));
      continue;
    }
    for (const EntityIndex child : data.children(family)) {
      rows.emplace_back(child, data.parents[family]);
      has_parent[child] = true;
    }
  }
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    if (!has_parent[entity]) {
      rows.emplace_back(entity, no_parent);
    }
  }
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace

void write_csv(const Hierarchy& hierarchy, Document& document) {
  const EntityTexts texts(hierarchy, {csv_can_spell, can_label_cell}, document);
  std::string& text = document.text;
  text += "id,parent";
  for (const Attribute attribute : texts.used()) {
    document.append({",", name_of(attribute)});
  }
  // A weight's own name, such as memory, might be read back as another kind of column.
  for (int which = 1; which < hierarchy.weight_count(); ++which) {
    text += fmt::format(",weight_{}", which + 1);
  }
  text += '\n';
  EntityIndex previous = -1;
  for (const auto& [entity, parent] : list_rows(hierarchy.data(), document)) {
    const bool is_marked = append_id(text, texts.name(entity), document.has_raw_ids);
    document.marked_ids += std::exchange(previous, entity) != entity && is_marked ? 1 : 0;
    text += ',';
    append_csv_field(text, parent == no_parent ? "" : texts.name(parent), document.has_raw_ids);
    for (const Attribute attribute : texts.used()) {
      text += ',';
      const std::string value = texts.value(entity, attribute);
      append_csv_field(
          text, value == EntityTexts::no_weight && attribute == Attribute::weight ? "" : value);
    }
    append_further_weights(text, hierarchy, entity);
    text += '\n';
  }
}

}  // namespace kinplace::detail
