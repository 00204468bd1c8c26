// Gives each id of a hierarchy CSV file one spelling, before ids are compared as bytes.

#include "formats/common/name_directory.hpp"
#include "formats/csv/hierarchy_rows.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

template <class Spell>
NameList respelled(const NameList& names, Spell spell) {
  NameList result;
  for (EntityIndex at = 0; at < names.size(); ++at) {
    result.push_back(spell(at, names.name(at)));
  }
  return result;
}

/// Removes the protective apostrophe from ids and parents such as '=1+1, unless some formula has
/// none, which shows that the apostrophes are part of the ids.
void unmark_formulas(HierarchyRows& rows) {
  if (!rows.peers.any(rows.ids.arena.find('\'') != std::string::npos)) {
    return;
  }
  bool has_marked = false;
  bool has_bare = false;
  for (EntityIndex row = 0; row < rows.size() && !has_bare; ++row) {
    if (const std::string_view id = rows.ids.name(row); is_formula(id)) {
      (id.starts_with('\'') ? has_marked : has_bare) = true;
    }
  }
  if (!rows.peers.any(has_bare) && rows.peers.any(has_marked)) {
    for (NameList* names : {&rows.ids, &rows.parent_cells}) {
      *names = respelled(*names, [](EntityIndex, std::string_view name) { return unmarked(name); });
    }
  }
}

/// Respells ids that differ only in Unicode form to match their first row. Two forms below the same
/// parent stay two entities, as two such files in one folder can be.
void unify_unicode_forms(HierarchyRows& rows) {
  NameList odd;
  for (EntityIndex row = is_ascii(rows.ids.arena) ? rows.size() : 0; row < rows.size(); ++row) {
    if (!is_composed(rows.ids.name(row))) {
      odd.push_back(composed(rows.ids.name(row)));
    }
  }
  if (!rows.peers.any(odd.size() > 0)) {
    return;
  }
  std::vector<EntityIndex> groups;
  const NameDirectory directory(rows.peers, odd, groups);
  groups = directory.find(
      respelled(rows.ids, [](EntityIndex, std::string_view id) { return composed(id); }).span());

  // The rows of a group meet on the rank that holds its number, the first of them first.
  std::vector<EntityIndex> members;
  NameList ids;
  NameList parents;
  for (EntityIndex row = 0; row < rows.size(); ++row) {
    if (groups[row] != not_found) {
      members.push_back(groups[row]);
      ids.push_back(rows.ids.name(row));
      parents.push_back(rows.parent_cell(row));
    }
  }
  const Delivery delivery(rows.peers, members.size(), [&](std::size_t at) {
    return block_of(directory.firsts(), members[at]);
  });
  members = delivery.send(std::move(members));
  ids = delivery.send(std::move(ids));
  parents = delivery.send(std::move(parents));
  std::vector<EntityIndex> firsts(odd.size(), not_found);
  ids = delivery.answer(respelled(ids, [&](EntityIndex at, std::string_view id) {
    EntityIndex& first = firsts[members[at] - directory.first()];
    first = first == not_found ? at : first;
    return parents.name(first) == parents.name(at) ? id : ids.name(first);
  }));
  rows.ids = respelled(rows.ids, [&, next = 0](EntityIndex row, std::string_view id) mutable {
    return groups[row] == not_found ? id : ids.name(next++);
  });
}

}  // namespace

void respell_ids(HierarchyRows& rows) {
  unmark_formulas(rows);
  unify_unicode_forms(rows);
}

}  // namespace kinplace::detail
