// Resolves the parent cells of a hierarchy CSV file. A cell that matches no id may mean no parent,
// an id in another Unicode form, several parents, or a parent with no row of its own.

#include <algorithm>
#include <bitset>
#include <cctype>

#include <fmt/format.h>

#include "formats/common/entity_names.hpp"
#include "formats/common/labels.hpp"
#include "formats/csv/hierarchy_rows.hpp"

namespace kinplace::detail {
namespace {

// Looking up a root's empty cell gives not_found, which then serves as no_parent.
static_assert(not_found == no_parent);

using Names = std::vector<std::string_view>;

/// Returns the entries of a list as Python, NumPy or R print it, such as ('a', 'b'), ['a' 'b'],
/// c(1, 2) or set(). Any other cell gives nothing.
std::optional<Names> printed_list(std::string_view cell) {
  if (is_among(cell, "[] {} () set() character(0) integer(0)")) {
    return Names{};
  }
  std::string_view rest = cell.substr(cell.starts_with("c(") ? 1 : 0);
  if (rest.size() < 3 ||
      !(rest[0] == '[' ? rest.ends_with(']') : rest[0] == '(' && rest.ends_with(')'))) {
    return std::nullopt;
  }
  Names names;
  if (rest.find_first_of("'\"") == 1 || rest.starts_with("[np.str_(")) {
    for (std::size_t open = 0; (open = rest.find_first_of("'\"")) != std::string_view::npos;) {
      names.push_back(rest.substr(open + 1, rest.find(rest[open], open + 1) - open - 1));
      rest.remove_prefix(std::min(open + names.back().size() + 2, rest.size()));
    }
    return names;
  }
  names = split(rest, "[](), ");
  std::erase_if(names, [](std::string_view word) { return word.starts_with("np.int"); });
  const bool are_numbers =
      std::ranges::all_of(names, [](auto word) { return parse_whole_number(word).has_value(); });
  return are_numbers && (rest[0] == '[' || rest.find(',') != std::string_view::npos)
             ? std::optional(names)
             : std::nullopt;
}

/// Tells whether a spreadsheet or R has put an error or a rounded number in the place of an id.
bool is_damaged_id(std::string_view name) {
  return is_among(name, "#REF! #NAME? #VALUE! #DIV/0!") ||
         (lower_case(name).find("e+") != std::string::npos && looks_like_number(name));
}

class UnknownParents {
 public:
  /// `cells` are the distinct cells that match no id. `ids_as_parents` counts the runs that do.
  UnknownParents(const HierarchyRows& rows, const HierarchyDraft& draft, const NameIndex& index,
                 const EntityNames& cells, std::int64_t ids_as_parents)
      : rows_(rows),
        options_(rows.table.options()),
        ids_(draft.names),
        index_(index),
        cells_(cells),
        ids_as_parents_(ids_as_parents),
        parents_(cells.list().size()) {
    other_forms_.add_all(ids_, ids_.arena, ids_.size());
    const bool drops_point = !options_.literal && are_saved_as_floats();
    std::vector<EntityIndex> null_cells;
    for (EntityIndex at = 0; at < cells.list().size(); ++at) {
      const std::string_view cell = cells.list().name(at);
      if (is_null(cell)) {
        null_cells.push_back(at);
      } else {
        add_parents(at, drops_point ? Names{whole_part(cell)} : names_in(cell));
      }
    }
    for (const EntityIndex at : null_cells) {
      read_null_word(at, null_cells.size() > 1 || implied().size() > 0, draft);
    }
    if (implied().size() > 0 && !options_.literal) {
      refuse_other_id_column();
      refuse_lookalikes();
    }
    if (implied().size() > 0 && rows.is_workflow) {
      refuse_implied(0, "is no job; correct it, or give it a row");
    }
  }

  [[nodiscard]] const std::vector<EntityIndex>& parents_in(EntityIndex cell) const {
    return parents_[cell];
  }
  /// Returns the parents that have no row. They are numbered after the entities that have one.
  [[nodiscard]] const NameList& implied() const { return implied_.list(); }

 private:
  [[nodiscard]] EntityIndex find_id(std::string_view name) const {
    return other_forms_.find(name,
                             [this](std::string_view form) { return index_.find(form, ids_); });
  }
  [[nodiscard]] bool is_null(std::string_view cell) const {
    return !options_.literal && (marks_no_value(cell) || cell == "-1");
  }

  /// Tells whether pandas wrote the parents as floats (7.0 for 7), as it does if a cell is empty.
  [[nodiscard]] bool are_saved_as_floats() const {
    bool has_id = false;
    for (EntityIndex at = 0; at < cells_.list().size(); ++at) {
      const std::string_view cell = cells_.list().name(at);
      if (whole_part(cell) == cell && !is_null(cell)) {
        return false;
      }
      has_id = has_id || find_id(whole_part(cell)) != not_found;
    }
    return has_id && ids_as_parents_ == 0;
  }

  void add_parents(EntityIndex cell, const Names& names) {
    for (const std::string_view name : names) {
      EntityIndex parent = find_id(name);
      if (parent == not_found && implied_.find_in_any_form(name) == not_found) {
        implied_.add(name);
        cell_of_implied_.push_back(cell);
        if (name.size() > max_id_size) {
          refuse_implied(implied().size() - 1, "is longer than " + in_bytes(max_id_size));
        }
      }
      parents_[cell].push_back(parent != not_found ? parent
                                                   : ids_.size() + implied_.find_in_any_form(name));
    }
  }

  [[nodiscard]] Names names_in(std::string_view cell) {
    if (!options_.parent_separator.empty()) {
      return list_entries(cell, options_.parent_separator);
    }
    if (options_.literal || find_id(cell) != not_found ||
        cell.find_first_of("|;,\n /+&[{(") == std::string_view::npos) {
      return {cell};
    }
    if (std::optional<Names> listed = printed_list(cell)) {
      return std::move(*listed);
    }
    std::string_view doubted;
    for (const std::string_view separator : {"|", ";", ",", "\n", " ", "/", "+", "&"}) {
      Names pieces = list_entries(cell, separator);
      const Reading reading =
          pieces == Names{cell} ? Reading::name : judge(cell, pieces, separator[0]);
      if (reading == Reading::list) {
        return pieces;
      }
      doubted = doubted.empty() && reading == Reading::either ? separator : doubted;
    }
    if (!doubted.empty()) {
      refuse_cell(cell, fmt::format("{} is no id, and may be one parent or several, not all of "
                                    "which need be ids; give --parent-separator {} "
                                    "for several, or --literal for one",
                                    in_quotes(cell), in_quotes(doubted)));
    }
    return {cell};
  }

  enum class Reading { name, list, either };

  Reading judge(std::string_view cell, const Names& pieces, char separator) {
    const bool is_usual = separator == '|' || separator == ';';
    const auto known = std::ranges::count_if(pieces, [&](std::string_view piece) {
      return find_id(piece) != not_found ||
             ((is_usual || separator == ',') && cells_.find(piece) != not_found);
    });
    const bool are_all_known = known > 0 && known == std::ssize(pieces);
    if (separator == '/' || separator == '+' || separator == '&') {
      return are_all_known ? Reading::either : Reading::name;
    }
    if (separator == ' ' && known > 0 && is_in_ids(' ')) {
      return are_all_known ? Reading::either : Reading::name;
    }
    if (are_all_known) {  // yet 1,200 and 7,0 may be the single ids 1200 and 7
      const bool is_number =
          pieces.size() == 2 && looks_like_number(cell) &&
          (pieces[1] == "0" || (pieces[1].size() == 3 &&
                                find_id(fmt::format("{}{}", pieces[0], pieces[1])) != not_found));
      return is_number ? Reading::either : Reading::list;
    }
    return known > 0 || (is_usual && pieces.size() > 1 && !is_in_ids(separator)) ? Reading::either
                                                                                 : Reading::name;
  }

  bool is_in_ids(char letter) {
    std::optional<bool>& is_in = is_in_ids_[letter];
    is_in = is_in ? *is_in : ids_.arena.find(letter) != std::string::npos;
    return *is_in;
  }

  /// Interprets a parent such as NULL or NA. If roots are marked another way, NA is a real name.
  void read_null_word(EntityIndex at, bool has_other_unknowns, const HierarchyDraft& draft) {
    const std::string_view cell = cells_.list().name(at);
    if (!std::ranges::all_of(cell, [](unsigned char letter) { return std::isalpha(letter); })) {
      return;
    }
    bool has_root = false;
    for (EntityIndex row = 0; row < rows_.size() && !has_root; ++row) {
      has_root = rows_.parent_cell(row).empty() ||
                 rows_.parent_cell(row) == ids_.name(draft.link_children[row]);
    }
    if (has_root && cell == "NA") {
      add_parents(at, {cell});
    } else if (has_root || (cell == "NA" && has_other_unknowns)) {
      refuse_cell(
          cell,
          fmt::format(
              "the parent {} may be a name or mean none; leave a root's parent empty, or give "
              "--literal to take it as a name",
              in_quotes(cell)));
    }
  }

  /// Refuses a file whose parents match another column better than they match the id column.
  void refuse_other_id_column() const {
    const CsvTable& table = rows_.table;
    for (const std::size_t column :
         options_.id_column.empty() ? table.unclaimed() : std::vector<std::size_t>()) {
      NameMap<std::string_view, std::string_view> id_of;
      std::int64_t matches = 0;
      bool is_key = true;
      for (const Record& row : table.sample()) {
        const std::string_view cell = row.cell(column);
        const auto [first, is_new] = id_of.try_emplace(cell, row.cell(rows_.id_column));
        is_key = is_key && (cell.empty() || first->second == row.cell(rows_.id_column));
        matches +=
            is_new && cell != row.cell(rows_.parent_column) && implied_.find(cell) != not_found ? 1
                                                                                                : 0;
      }
      const bool is_named_as_id = !table.is_sample_whole() && ids_as_parents_ == 0 &&
                                  table.name_of(column).key.ends_with("id");
      if (is_key && (is_named_as_id ||
                     (matches > ids_as_parents_ && 2 * matches > std::min(implied().size(), 16)))) {
        const std::string other = in_quotes(table.names()[column]);
        refuse_implied(0, fmt::format("is no id, and the column {0} may hold the ids that parents "
                                      "name; give --id-column {0}, or else --id-column {1}",
                                      other, in_quotes(table.names()[rows_.id_column])));
      }
    }
  }

  void refuse_lookalikes() const {
    // Keys are costly, so skip ids with plain first and last bytes that no parent's key shares.
    const auto ends_of = [](std::string_view text) {
      return (text.front() & 0x1F) * 32 + (text.back() & 0x1F);
    };
    const auto is_plain = [](unsigned char letter) { return letter > '0' && letter < 0x80; };
    std::bitset<1024> ends;
    NameMap<EntityIndex> implied_by_key;
    const auto check = [&](std::string_view name, EntityIndex other) {
      refuse_implied(
          other,
          fmt::format(
              "may be a slip for {} or an entity of its own; spell them alike, or give --literal",
              in_quotes(name)));
    };
    for (EntityIndex at = 0; at < implied().size(); ++at) {
      if (is_damaged_id(implied().name(at))) {
        refuse_implied(
            at, "may be an id that a program has changed; save the ids as text, or give --literal");
      }
      const auto [first, is_new] =
          implied_by_key.try_emplace(lookalike_key(implied().name(at)), at);
      if (!is_new) {
        check(implied().name(first->second), at);
      }
      ends[first->first.empty() ? 0 : ends_of(first->first)] = true;
    }
    for (EntityIndex at = 0; at < ids_.size(); ++at) {
      const std::string_view id = ids_.name(at);
      const bool has_plain_end = is_plain(id.back()) || (id.back() == '0' && !id.ends_with(".0"));
      if (ends[ends_of(id)] || !is_plain(id.front()) || !has_plain_end) {
        if (const auto found = implied_by_key.find(lookalike_key(id));
            found != implied_by_key.end()) {
          check(id, found->second);
        }
      }
    }
  }

  [[noreturn]] void refuse_cell(std::string_view cell, std::string_view cause) const {
    EntityIndex row = 0;
    while (rows_.parent_cell(row) != cell) {
      ++row;
    }
    rows_.lines.refuse(row, cause);
  }
  [[noreturn]] void refuse_implied(EntityIndex at, std::string_view cause) const {
    refuse_cell(cells_.list().name(cell_of_implied_[at]),
                fmt::format("the parent {} {}", in_quotes(implied().name(at)), cause));
  }

  const HierarchyRows& rows_;
  const ReadOptions& options_;
  const NameList& ids_;
  const NameIndex& index_;
  const EntityNames& cells_;
  std::int64_t ids_as_parents_;
  OtherForms other_forms_;
  std::array<std::optional<bool>, 128> is_in_ids_{};
  std::vector<std::vector<EntityIndex>> parents_;
  EntityNames implied_;
  std::vector<EntityIndex> cell_of_implied_;
};

}  // namespace

std::vector<EntityIndex> link_rows(HierarchyRows& rows, HierarchyDraft& draft) {
  const int threads = rows.table.options().threads;
  draft.names = std::move(rows.ids);
  const NameIndex index(draft.names, draft.link_children, threads);
  // A cell that matches no id is encoded as no_parent - 1 - (its index in `cells`).
  std::vector<EntityIndex> found = index.find_all(rows.parent_cells, draft.names, threads);
  EntityNames cells;
  std::int64_t ids_as_parents = 0;
  for (EntityIndex run = 0; run < rows.parent_cells.size(); ++run) {
    if (found[run] != not_found) {
      ++ids_as_parents;
    } else if (const std::string_view cell = rows.parent_cells.name(run); !cell.empty()) {
      cells.add(cell);
      found[run] = no_parent - 1 - cells.find(cell);
    }
  }
  const UnknownParents unknown(rows, draft, index, cells, ids_as_parents);
  std::vector<EntityIndex> further_rows;
  draft.link_parents.resize(rows.size());
  for (EntityIndex row = 0; row < rows.size(); ++row) {
    EntityIndex parent = found[rows.parent_cell_of_row[row]];
    if (parent < no_parent) {
      const std::vector<EntityIndex>& parents = unknown.parents_in(no_parent - 1 - parent);
      parent = parents.empty() ? no_parent : parents[0];
      for (std::size_t at = 1; at < parents.size(); ++at) {
        draft.link_children.push_back(draft.link_children[row]);
        draft.link_parents.push_back(parents[at]);
        further_rows.push_back(row);
      }
    }
    draft.link_parents[row] = parent;
  }
  if (std::ssize(draft.link_parents) > max_rows) {
    rows.table.fail(fmt::format("a file can have at most {} links", max_rows));
  }
  draft.implied_count = unknown.implied().size();
  for (EntityIndex at = 0; at < draft.implied_count; ++at) {
    draft.names.push_back(unknown.implied().name(at));
  }
  return further_rows;
}

}  // namespace kinplace::detail
