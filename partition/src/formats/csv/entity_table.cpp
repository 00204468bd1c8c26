#include "partition/entity_table.hpp"

#include <fmt/format.h>

#include "formats/common/name_directory.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

NameTable table_of_names(const EntityBlocks& blocks) {
  NameTable table(blocks.peers, blocks.firsts.back());
  table.add(blocks.names, blocks.first());
  table.add_other_forms(blocks.names, blocks.first());
  return table;
}

}  // namespace

std::vector<EntityIndex> find_entities(const EntityBlocks& blocks, const Hierarchy& block,
                                       const NameList& names) {
  if (!blocks.peers.is_alone()) {
    return table_of_names(blocks).find_in_any_form(names.span());
  }
  EntityLookup lookup(block);
  std::vector<EntityIndex> entities(names.size());
  for (EntityIndex at = 0; at < names.size(); ++at) {
    entities[at] = lookup.find(names.name(at)).value_or(not_found);
  }
  return entities;
}

std::size_t require_id_column(CsvTable& table) {
  const std::string names =
      fmt::format("{} | {}", ColumnName(table.options().id_column).key, column::id.other_names);
  return table.require({"id", names});
}

/// Finds the entities that ids name.
class EntityTable::Finder {
 public:
  Finder(const Hierarchy& block, const EntityBlocks& blocks)
      : blocks_(blocks),
        peers_(blocks.peers),
        lookup_(block),
        implied_count_(peers_.sum(block.implied_count())),
        guesses_(peers_, [this](auto ids) { return this->look_up(ids); }) {}

  /// Returns the id's entity. Among several ranks that is a guess, until settle().
  [[nodiscard]] EntityIndex find(std::string_view id) {
    return peers_.is_alone() ? look_up(id) : guesses_.find(id);
  }
  [[nodiscard]] bool settle() { return guesses_.settle(); }

  /// Collective. Returns the entities of all rows' ids, and frees the table of names.
  [[nodiscard]] std::vector<EntityIndex> find_rows(const NameList& ids) {
    std::vector<EntityIndex> entities;
    if (const Firsts rows = peers_.firsts(ids.size()); are_in_order(ids, rows)) {
      entities.resize(ids.size());
      std::iota(entities.begin(), entities.end(), static_cast<EntityIndex>(rows[peers_.rank()]));
    } else {
      entities = look_up(ids.span());
    }
    table_.reset();
    return entities;
  }

 private:
  static constexpr int spellings = 3;

  /// A plan file may add a second apostrophe to an id that had one in the hierarchy file.
  [[nodiscard]] static std::string_view spelled(std::string_view id, int way) {
    return way == 0 ? unmarked(id) : way == 1 ? id : unmarked(unmarked(id));
  }

  /// Collective. Tells whether row i of the whole table names entity i, for each i.
  [[nodiscard]] bool are_in_order(const NameList& ids, const Firsts& rows) const {
    const std::int64_t missing = blocks_.firsts.back() - rows.back();
    if (missing < 0 || missing > implied_count_) {
      return false;
    }
    NameList others;
    std::vector<EntityIndex> numbers;
    const auto differs = [this](std::string_view id, EntityIndex entity) {
      return unmarked(id) != blocks_.names.name(entity - blocks_.first());
    };
    bool is_broken = false;
    for (EntityIndex row = 0; row < ids.size() && !is_broken; ++row) {
      const auto entity = static_cast<EntityIndex>(rows[peers_.rank()] + row);
      if (blocks_.owner(entity) == peers_.rank()) {
        is_broken = differs(ids.name(row), entity);
      } else {
        others.push_back(ids.name(row));
        numbers.push_back(entity);
      }
    }
    if (peers_.any(is_broken)) {
      return false;
    }
    const Delivery delivery(peers_, numbers.size(),
                            [&](std::size_t at) { return blocks_.owner(numbers[at]); });
    others = delivery.send(std::move(others));
    numbers = delivery.send(std::move(numbers));
    for (EntityIndex at = 0; at < others.size() && !is_broken; ++at) {
      is_broken = differs(others.name(at), numbers[at]);
    }
    return !peers_.any(is_broken);
  }

  [[nodiscard]] EntityIndex look_up(std::string_view id) {
    std::optional<EntityIndex> entity;
    for (int way = 0; way < spellings && !entity; ++way) {
      entity = lookup_.find(spelled(id, way));
    }
    return entity.value_or(not_found);
  }

  /// Collective.
  [[nodiscard]] std::vector<EntityIndex> look_up(NameSpan ids) {
    if (!table_) {
      table_.emplace(table_of_names(blocks_));
    }
    std::vector<EntityIndex> entities = table_->find_in_any_form(ids);
    std::vector<EntityIndex> marked;
    NameList others;
    for (EntityIndex at = 0; at < ids.size(); ++at) {
      if (is_marked_formula(ids.name(at))) {
        marked.push_back(at);
        for (int way = 0; way < spellings; ++way) {
          others.push_back(spelled(ids.name(at), way));
        }
      }
    }
    const std::vector<EntityIndex> found = table_->find_in_any_form(others.span());
    for (EntityIndex at = others.size() - 1; at >= 0; --at) {
      EntityIndex& entity = entities[marked[at / spellings]];
      entity = found[at] == not_found ? entity : found[at];
    }
    return entities;
  }

  const EntityBlocks& blocks_;
  const Peers& peers_;
  EntityLookup lookup_;
  std::int64_t implied_count_;
  std::optional<NameTable> table_;
  Guesses guesses_;
};

EntityTable::EntityTable(SharedFile& file, Hierarchy block, const ReadOptions& options,
                         TableLayout layout)
    : block_(std::move(block)),
      blocks_(EntityBlocks::of(file.peers(), block_)),
      parts_(file, options, std::move(layout)),
      finder_(std::make_unique<Finder>(block_, blocks_)),
      lines_(file.name()) {}

EntityTable::~EntityTable() = default;

void EntityTable::read(const Steps& steps) {
  const auto claim = [&](CsvTable& table) {
    id_column_ = steps.claim(table);
    table.start_rows(id_column_);
    ids_ = {};
    lines_ = RowLines(table.file_name());
  };
  parts_.read({claim, [&](CsvTable& table) { read_rows(table, steps); },
               [this] { return finder_->settle(); }});
  if (!blocks_.peers.is_alone()) {
    entities_ = finder_->find_rows(ids_);
  }
  finder_.reset();
  refuse_unknown_id(steps);
}

void EntityTable::refuse_titles(const CsvTable& table) {
  for (const Record& title : table.titles()) {
    if (std::ssize(title.cells) - std::ranges::count(title.cells, "") > 1 &&
        !table.options().literal && finder_->find(title.cell(id_column_)) != not_found) {
      refuse_line(table.file_name(), title.line,
                  "this row may be data or a title; move the header above it, or give --literal to "
                  "skip it");
    }
  }
}

void EntityTable::read_rows(CsvTable& table, const Steps& steps) {
  refuse_titles(table);
  const bool is_alone = blocks_.peers.is_alone();
  const std::function<bool()> is_entity = [&] {
    return finder_->find(table.field(id_column_)) != not_found;
  };
  for (EntityIndex row = 0; table.next(is_entity);) {
    const std::string_view id = table.field(id_column_);
    const EntityIndex entity = is_alone ? finder_->find(id) : not_found;
    if (entity == not_found && is_total_label(id) && !table.options().literal && !is_entity()) {
      table.warn(table.line(),
                 fmt::format("skipping the row {}, which is no entity", in_quotes(id)));
      continue;
    }
    if (row == max_count) {
      table.fail(fmt::format("the file can have at most {} rows", max_count));
    }
    is_alone ? entities_.push_back(entity) : ids_.push_back(id);
    if (is_alone && (entity == not_found || id != blocks_.names.name(entity))) {
      odd_ids_.emplace_hint(odd_ids_.end(), row, id);
    }
    lines_.add(row++, table.line());
    if (id.empty() || (is_alone && entity == not_found && !steps.allows_unknown_ids)) {
      return;
    }
    steps.read_row(table, id, entity);
  }
}

std::string_view EntityTable::id(EntityIndex row) const {
  if (!blocks_.peers.is_alone()) {
    return ids_.name(row);
  }
  const auto odd = odd_ids_.find(row);
  return odd == odd_ids_.end() ? blocks_.names.name(entities_[row]) : odd->second;
}

void EntityTable::refuse_unknown_id(const Steps& steps) {
  std::optional<Sighting> own;
  for (EntityIndex row = 0; row < std::ssize(entities_) && !own; ++row) {
    if (entities_[row] == not_found && (!steps.allows_unknown_ids || id(row).empty())) {
      own = {lines_.line(row), std::string(id(row))};
    }
  }
  const std::optional<Sighting> unknown = first_sighting(blocks_.peers, own);
  if (!unknown) {
    return;
  }
  const auto& [line, text] = *unknown;
  std::optional<std::string> similar;
  const std::string key = lookalike_key(text);
  for (EntityIndex entity = 0; entity < blocks_.names.size() && !similar; ++entity) {
    if (lookalike_key(blocks_.names.name(entity)) == key) {
      similar = fmt::format(" (it has {}; ids are text, and must match)",
                            in_quotes(blocks_.names.name(entity)));
    }
  }
  similar = blocks_.peers.first(similar);
  if (own && own->line == line) {
    parts_.refuse(line, fmt::format("{}{}; {}",
                                    text.empty() ? "the id is empty"
                                                 : "the hierarchy has no entity " + in_quotes(text),
                                    similar.value_or(""),
                                    is_utf8(text) ? steps.advice
                                                  : "name the file's encoding with --encoding"));
  }
}

std::vector<EntityTable::Repeat> EntityTable::find_repeats(
    std::vector<std::uint64_t> digests) const {
  const Peers& peers = blocks_.peers;
  const bool has_digests = peers.any(!digests.empty());
  const Delivery delivery(peers, entities_.size(),
                          [this](std::size_t row) { return blocks_.owner(entities_[row]); });
  const auto arrivals = delivery.moves() ? delivery.send(entities_) : std::vector<EntityIndex>();
  const std::vector<EntityIndex>& entities = delivery.moves() ? arrivals : entities_;
  if (has_digests) {
    digests.resize(entities_.size());  // a faulty row may have none
    digests = delivery.send(std::move(digests));
  }
  std::vector<bool> is_seen(blocks_.names.size());
  std::vector<std::uint64_t> first_digests(has_digests ? is_seen.size() : 0);
  std::vector<Repeat> repeats(entities.size(), Repeat::none);
  for (std::size_t at = 0; at < entities.size(); ++at) {
    const EntityIndex own = entities[at] - blocks_.first();
    if (own >= 0 && is_seen[own]) {
      repeats[at] =
          has_digests && digests[at] == first_digests[own] ? Repeat::same : Repeat::different;
    } else if (own >= 0) {
      is_seen[own] = true;
      if (has_digests) {
        first_digests[own] = digests[at];
      }
    }
  }
  return delivery.answer(std::move(repeats));
}

}  // namespace kinplace::detail
