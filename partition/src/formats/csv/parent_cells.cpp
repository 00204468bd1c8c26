// Resolves the parent cells of a hierarchy CSV file. A cell that matches no id may mean no parent,
// an id in another Unicode form, several parents, or a parent with no row of its own. Each such
// cell is read once, by the rank on which it first appears.

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "formats/csv/cell_lists.hpp"
#include "formats/csv/implied_parents.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

// Looking up a root's empty cell gives not_found, which then serves as no_parent.
static_assert(not_found == no_parent);

/// Turns a position in a list of names that are not entities yet into a number below no_parent, and
/// back.
EntityIndex flipped(EntityIndex number) {
  return no_parent - 1 - number;
}

/// The distinct parent cells of this rank's rows that match no id.
struct UnknownCells {
  NameList texts;
  /// The first line of each.
  std::vector<std::int64_t> lines;
  /// The runs of cells that do match an id, over all ranks.
  std::int64_t ids_as_parents = 0;
  /// Whether some rank has a row whose parent is empty or itself.
  bool has_root = false;
};

/// Collective. `found` has the entity for each run of cells, and gets the flipped positions of the
/// cells that have none.
UnknownCells collect_unknown(const HierarchyRows& rows, std::span<const EntityIndex> children,
                             std::vector<EntityIndex>& found) {
  EntityNames texts;
  UnknownCells cells;
  for (EntityIndex run = 0; run < rows.parent_cells.size(); ++run) {
    if (found[run] != not_found) {
      cells.ids_as_parents += run == 0 && rows.continues_run ? 0 : 1;
    } else if (const std::string_view cell = rows.parent_cells.name(run); !cell.empty()) {
      found[run] = flipped(texts.number(cell));
    }
  }
  cells.texts = texts.list();
  const EntityIndex scanned = rows.peers.any(cells.texts.size() > 0) ? rows.size() : 0;
  for (EntityIndex row = 0; row < scanned; ++row) {
    const EntityIndex parent = found[rows.parent_cell_of_row[row]];
    cells.has_root = cells.has_root || parent == no_parent || parent == children[row];
    if (flipped(parent) == std::ssize(cells.lines)) {
      cells.lines.push_back(rows.lines.line(row));
    }
  }
  cells.ids_as_parents = rows.peers.sum(cells.ids_as_parents);
  cells.has_root = rows.peers.any(cells.has_root);
  return cells;
}

/// Reads the unknown cells of all ranks. It is collective.
class UnknownParents {
 public:
  UnknownParents(const HierarchyRows& rows, const NameList& own_ids, NameDirectory& ids,
                 UnknownCells cells, ImpliedParents& implied)
      : rows_(rows),
        peers_(rows.peers),
        options_(rows.table.options()),
        ids_(ids),
        implied_(implied),
        cells_(std::move(cells)),
        directory_(peers_, cells_.texts, numbers_),
        id_guesses_(peers_, [&ids](auto names) { return ids.find_in_any_form(names); }),
        cell_guesses_(peers_, [this](auto names) { return directory_.find(names); }),
        lists_(rows, directory_.count() > 0 ? std::string_view(own_ids.arena) : "", id_guesses_,
               cell_guesses_) {
    for (std::size_t at = 0; at < numbers_.size(); ++at) {
      if (numbers_[at] >= directory_.first()) {
        cells_.lines[numbers_[at] - directory_.first()] = cells_.lines[at];
      }
    }
    drops_point_ = !options_.literal && are_saved_as_floats();
    in_batches(peers_, cells_.texts.size(), [this](std::int64_t begin, std::int64_t end) {
      read_cells(static_cast<EntityIndex>(begin), static_cast<EntityIndex>(end));
    });
    if (const std::optional<Sighting> fault = first_sighting(peers_, fault_)) {
      refuse_line(rows.table.file_name(), fault->line, fault->text);
    }
    number_implied(read_null_words());
    collect_parents();
    if (implied.firsts().back() > 0 && !options_.literal) {
      implied.refuse_other_id_column(cells_.ids_as_parents);
      implied.refuse_lookalikes(own_ids);
    }
    if (implied.firsts().back() > 0 && rows.purpose == Purpose::jobs) {
      implied.refuse(0, "is no job; correct it, or give it a row");
    }
  }

  /// Returns the parents in a cell, by its position among this rank's unknown cells.
  [[nodiscard]] std::span<const EntityIndex> parents_in(EntityIndex cell) const {
    return std::span(parents_).subspan(lists_of_[cell].first, lists_of_[cell].count);
  }

 private:
  /// The place of a cell's parents in `parents_`.
  struct ListPlace {
    std::int32_t first = 0;
    std::int32_t count = 0;
  };

  /// Stands for the parent NA, which is numbered after all others.
  static constexpr EntityIndex named_na = no_parent;

  [[nodiscard]] bool is_null(std::string_view cell) const {
    return !options_.literal && (marks_no_value(cell) || cell == "-1");
  }

  /// Tells whether pandas wrote the parents as floats (7.0 for 7), as it does if a cell is empty.
  [[nodiscard]] bool are_saved_as_floats() const {
    NameList wholes;
    bool has_other = cells_.ids_as_parents > 0;
    for (EntityIndex at = 0; at < cells_.texts.size() && !has_other; ++at) {
      const std::string_view cell = cells_.texts.name(at);
      has_other = whole_part(cell) == cell && !is_null(cell);
      wholes.push_back(whole_part(cell));
    }
    return !peers_.any(has_other) &&
           peers_.any(std::ranges::count(ids_.find(wholes.span()), not_found) < wholes.size());
  }

  [[nodiscard]] CellNames names_in(std::string_view cell) {
    CellNames found = is_null(cell)  ? CellNames{}
                      : drops_point_ ? CellNames{{whole_part(cell)}}
                                     : lists_.names_in(cell);
    for (const std::string_view name : found.names) {
      id_guesses_.expect(name);
    }
    return found;
  }

  void read_cells(EntityIndex begin, EntityIndex end) {
    std::vector<CellNames> readings(peers_.is_alone() ? 0 : end - begin);
    for (bool must_read = !peers_.is_alone(); peers_.any(must_read);) {
      for (EntityIndex at = begin; at < end && must_read; ++at) {
        readings[at - begin] = names_in(cells_.texts.name(at));
      }
      must_read = id_guesses_.settle();
      must_read = cell_guesses_.settle() || must_read;
    }
    for (EntityIndex at = begin; at < end && !fault_; ++at) {
      const std::string_view cell = cells_.texts.name(at);
      const CellNames reading = readings.empty() ? names_in(cell) : std::move(readings[at - begin]);
      add_parents(cell, cells_.lines[at], reading);
    }
    id_guesses_.forget();
    cell_guesses_.forget();
  }

  void add_parents(std::string_view cell, std::int64_t line, const CellNames& reading) {
    const auto first = static_cast<std::int32_t>(parents_.size());
    if (!reading.doubted.empty()) {
      fault_ = {line, fmt::format("{} is no id, and may be one parent or several, not all of which "
                                  "need be ids; give --parent-separator {} for several, or "
                                  "--literal for one",
                                  in_quotes(cell), in_quotes(reading.doubted))};
    }
    for (const std::string_view name : reading.names) {
      const EntityIndex parent = id_guesses_.find(name);
      parents_.push_back(parent != not_found ? parent : flipped(implied_.add(name, line)));
      if (parent == not_found && name.size() > max_id_size && !fault_) {
        fault_ = {line, fmt::format("the parent {} is longer than {}", in_quotes(name),
                                    in_bytes(max_id_size))};
      }
    }
    if (is_null(cell)) {
      null_words_.push_back({line, std::string(cell)});
      parents_.resize(first + (cell == "NA" && cells_.has_root ? 1 : 0), named_na);
    }
    lists_of_.push_back({first, static_cast<std::int32_t>(parents_.size()) - first});
  }

  /// Interprets parents such as NULL or NA. If roots are marked another way, NA is a real name, and
  /// the last rank returns its position.
  EntityIndex read_null_words() {
    const bool has_other_unknowns =
        peers_.sum(std::ssize(null_words_)) > 1 || peers_.any(!implied_.is_empty());
    const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
    EntityIndex na = not_found;
    auto next = null_words_.begin();
    while (const auto word = first_sighting(
               peers_, next == null_words_.end() ? std::nullopt : std::optional(*next))) {
      const auto& [line, cell] = *word;
      next += next != null_words_.end() && next->line == line ? 1 : 0;
      if (cells_.has_root && cell == "NA") {
        na = peers_.rank() + 1 == peers_.size() ? implied_.add(cell, line) : not_found;
      } else if (std::ranges::all_of(cell, is_letter) &&
                 (cells_.has_root || (cell == "NA" && has_other_unknowns))) {
        refuse_line(rows_.table.file_name(), line,
                    fmt::format("the parent {} may be a name or mean none; leave a root's parent "
                                "empty, or give --literal to take it as a name",
                                in_quotes(cell)));
      }
    }
    return na;
  }

  /// Numbers the parents that have no row after the entities that have one.
  void number_implied(EntityIndex position_of_na) {
    const std::vector<EntityIndex> numbers = implied_.number();
    const auto na =
        static_cast<EntityIndex>(peers_.most(position_of_na < 0 ? 0 : numbers[position_of_na]));
    for (EntityIndex& parent : parents_) {
      parent = parent >= 0 ? parent
                           : ids_.count() + (parent == named_na ? na : numbers[flipped(parent)]);
    }
  }

  /// Replaces the lists of the cells that were read here by those of all of this rank's cells.
  void collect_parents() {
    const Firsts firsts = peers_.firsts(std::ssize(parents_));
    if (firsts.back() > max_rows) {
      rows_.refuse_links();
    }
    for (ListPlace& list : lists_of_) {
      list.first += static_cast<std::int32_t>(firsts[peers_.rank()]);
    }
    lists_of_ = fetch(peers_, directory_.firsts(), lists_of_, numbers_);
    std::vector<EntityIndex> wanted;
    for (ListPlace& list : lists_of_) {
      wanted.resize(wanted.size() + list.count);
      std::iota(wanted.end() - list.count, wanted.end(), list.first);
      list.first = static_cast<std::int32_t>(wanted.size()) - list.count;
    }
    parents_ = fetch(peers_, firsts, parents_, wanted);
  }

  const HierarchyRows& rows_;
  const Peers& peers_;
  const ReadOptions& options_;
  const NameDirectory& ids_;
  ImpliedParents& implied_;
  /// The cells that first appear on this rank, and the numbers of all of its cells.
  UnknownCells cells_;
  std::vector<EntityIndex> numbers_;
  NameDirectory directory_;
  Guesses id_guesses_;
  Guesses cell_guesses_;
  CellLists lists_;
  bool drops_point_ = false;
  std::optional<Sighting> fault_;
  std::vector<Sighting> null_words_;
  std::vector<ListPlace> lists_of_;
  std::vector<EntityIndex> parents_;
};

/// Adds the links, and returns the blocks of the ids in `draft`.
Firsts add_links(HierarchyRows& rows, HierarchyDraft& draft, ImpliedParents& implied,
                 std::vector<EntityIndex>& further_rows) {
  NameDirectory ids(rows.peers, draft.names, draft.link_children, rows.table.options().threads);
  std::vector<EntityIndex> found = ids.find(rows.parent_cells.span());
  UnknownCells cells = collect_unknown(rows, draft.link_children, found);
  const UnknownParents unknown(rows, draft.names, ids, std::move(cells), implied);
  draft.link_parents.resize(rows.size());
  for (EntityIndex row = 0; row < rows.size(); ++row) {
    EntityIndex parent = found[rows.parent_cell_of_row[row]];
    if (parent < no_parent) {
      const std::span<const EntityIndex> parents = unknown.parents_in(flipped(parent));
      parent = parents.empty() ? no_parent : parents[0];
      for (std::size_t at = 1; at < parents.size(); ++at) {
        draft.link_children.push_back(draft.link_children[row]);
        draft.link_parents.push_back(parents[at]);
        further_rows.push_back(row);
      }
    }
    draft.link_parents[row] = parent;
  }
  if (rows.peers.sum(std::ssize(draft.link_parents)) > max_rows) {
    rows.refuse_links();
  }
  return ids.firsts();
}

/// Sends names, which are numbered from `first` on, to the ranks whose blocks hold them.
NameList send_to_blocks(const Peers& peers, NameList names, std::int64_t first,
                        const Firsts& blocks) {
  const Delivery delivery(peers, names.size(), [&](std::size_t at) {
    return block_of(blocks, first + static_cast<std::int64_t>(at));
  });
  return delivery.send(std::move(names));
}

}  // namespace

LinkedRows link_rows(HierarchyRows& rows, HierarchyDraft& draft) {
  const Peers& peers = rows.peers;
  draft.names = std::move(rows.ids);
  ImpliedParents implied(rows);
  LinkedRows linked;
  linked.firsts = add_links(rows, draft, implied, linked.further_rows);
  linked.listed_count = static_cast<EntityIndex>(linked.firsts.back());
  const std::int64_t count = linked.firsts.back() += implied.firsts().back();
  const std::int64_t first = linked.firsts[peers.rank()];
  if (peers.any((linked.firsts[peers.rank() + 1] - first) * peers.size() > count + count / 4)) {
    linked.firsts = even_firsts(count, peers.size());
    draft.names = send_to_blocks(peers, std::move(draft.names), first, linked.firsts);
  }
  const NameList names = send_to_blocks(
      peers, implied.names(), linked.listed_count + implied.firsts()[peers.rank()], linked.firsts);
  draft.implied_count = names.size();
  for (EntityIndex at = 0; at < names.size(); ++at) {
    draft.names.push_back(names.name(at));
  }
  return linked;
}

}  // namespace kinplace::detail
