#include "formats/csv/implied_parents.hpp"

#include <bitset>

#include <fmt/format.h>

#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

/// Tells whether a spreadsheet or R has put an error or a rounded number in the place of an id.
bool is_damaged_id(std::string_view name) {
  return is_among(name, "#REF! #NAME? #VALUE! #DIV/0!") ||
         (lower_case(name).find("e+") != std::string::npos && looks_like_number(name));
}

std::string may_be_slip_for(std::string_view name) {
  return fmt::format(
      "may be a slip for {} or an entity of its own; spell them alike, or give --literal",
      in_quotes(name));
}

/// Collective. Returns the keys of those `ids` that may have one of all ranks' `keys`, and their
/// positions. Keys are costly, so it skips ids with plain first and last bytes that no key shares.
NameList likely_keys(const Peers& peers, const NameList& ids, const NameList& keys,
                     std::vector<EntityIndex>& positions) {
  const auto ends_of = [](std::string_view text) {
    return text.empty() ? 0 : (text.front() & 0x1F) * 32 + (text.back() & 0x1F);
  };
  const auto is_plain = [](unsigned char letter) { return letter > '0' && letter < 0x80; };
  std::bitset<1024> ends;
  for (EntityIndex at = 0; at < keys.size(); ++at) {
    ends[ends_of(keys.name(at))] = true;
  }
  for (const auto& others : peers.all(ends)) {
    ends |= others;
  }
  NameList likely;
  for (EntityIndex at = 0; at < ids.size(); ++at) {
    const std::string_view id = ids.name(at);
    const bool has_plain_end = is_plain(id.back()) || (id.back() == '0' && !id.ends_with(".0"));
    if (ends[ends_of(id)] || !is_plain(id.front()) || !has_plain_end) {
      likely.push_back(lookalike_key(id));
      positions.push_back(at);
    }
  }
  return likely;
}

}  // namespace

EntityIndex ImpliedParents::add(std::string_view name, std::int64_t line) {
  const EntityIndex position = seen_.number(composed(name));
  if (position == names_.size()) {
    names_.push_back(name);
    lines_.push_back(line);
  }
  return position;
}

std::vector<EntityIndex> ImpliedParents::number() {
  forms_ = std::exchange(seen_, {}).list();
  std::vector<EntityIndex> numbers;
  directory_.emplace(peers_, forms_, numbers);
  const NameList mentioned = std::exchange(names_, {});
  for (EntityIndex at = 0; at < mentioned.size(); ++at) {
    if (numbers[at] >= directory_->first()) {
      lines_[names_.size()] = lines_[at];
      names_.push_back(mentioned.name(at));
    }
  }
  return numbers;
}

bool ImpliedParents::may_hold_ids(std::size_t column, std::int64_t ids_as_parents,
                                  Guesses& parents) const {
  const CsvTable& table = rows_.table;
  NameMap<std::string_view, std::string_view> id_of;
  std::int64_t matches = 0;
  bool is_key = true;
  for (const Record& row : table.sample()) {
    const std::string_view cell = row.cell(column);
    const auto [first, is_new] = id_of.try_emplace(cell, row.cell(rows_.id_column));
    is_key = is_key && (cell.empty() || first->second == row.cell(rows_.id_column));
    const bool may_match = is_new && cell != row.cell(rows_.parent_column);
    matches += may_match && parents.find(composed(cell)) != not_found ? 1 : 0;
  }
  const bool is_named_as_id =
      !table.is_sample_whole() && ids_as_parents == 0 && table.name_of(column).key.ends_with("id");
  return is_key && (is_named_as_id ||
                    (matches > ids_as_parents && 2 * matches > std::min(directory_->count(), 16)));
}

void ImpliedParents::refuse_other_id_column(std::int64_t ids_as_parents) const {
  const CsvTable& table = rows_.table;
  const bool is_asked = peers_.is_root() && table.options().id_column.empty();
  Guesses parents(peers_, [this](auto forms) { return directory_->find(forms); });
  std::optional<std::size_t> found;
  do {
    found.reset();
    for (const std::size_t column : is_asked ? table.unclaimed() : std::vector<std::size_t>()) {
      found = may_hold_ids(column, ids_as_parents, parents) && !found ? column : found;
    }
  } while (peers_.any(parents.settle()));
  if (const std::optional<std::size_t> column = peers_.first(found)) {
    refuse(0, fmt::format("is no id, and the column {0} may hold the ids that parents name; give "
                          "--id-column {0}, or else --id-column {1}",
                          in_quotes(table.names()[*column]),
                          in_quotes(table.names()[rows_.id_column])));
  }
}

void ImpliedParents::refuse_lookalikes(const NameList& ids) const {
  NameList keys;
  for (EntityIndex at = 0; at < names_.size(); ++at) {
    keys.push_back(lookalike_key(names_.name(at)));
  }
  std::vector<EntityIndex> numbers;
  const NameDirectory by_key(peers_, keys, numbers);
  refuse_among_themselves(numbers);

  std::vector<EntityIndex> positions;
  numbers = by_key.find(likely_keys(peers_, ids, keys, positions).span());
  const auto found =
      std::ranges::find_if(numbers, [](EntityIndex one) { return one != not_found; });
  Parcel slip;
  if (found != numbers.end()) {
    slip.put(*found);
    slip.put(ids.name(positions[found - numbers.begin()]));
  }
  if (slip = peers_.first(std::move(slip)); slip.has_more()) {
    const auto parent = slip.take<EntityIndex>();
    refuse(parent, may_be_slip_for(slip.take_text()));
  }
}

/// Up to the first parent whose key is a repeat, parents and keys have the same numbers.
void ImpliedParents::refuse_among_themselves(std::span<const EntityIndex> key_numbers) const {
  struct Doubt {
    EntityIndex parent;
    EntityIndex similar;
  };
  std::optional<Doubt> doubt;
  for (EntityIndex at = 0; at < names_.size() && !doubt; ++at) {
    const EntityIndex parent = directory_->first() + at;
    if (const bool is_damaged = is_damaged_id(names_.name(at));
        is_damaged || key_numbers[at] != parent) {
      doubt = {parent, is_damaged ? not_found : key_numbers[at]};
    }
  }
  if (doubt = peers_.first(doubt); doubt) {
    refuse(doubt->parent,
           doubt->similar == not_found
               ? "may be an id that a program has changed; save the ids as text, or give --literal"
               : may_be_slip_for(fetch_name(peers_, firsts(), names_.span(), doubt->similar)));
  }
}

void ImpliedParents::refuse(EntityIndex number, std::string_view cause) const {
  refuse_line(rows_.table.file_name(), fetch(peers_, firsts(), lines_, std::span(&number, 1))[0],
              fmt::format("the parent {} {}",
                          in_quotes(fetch_name(peers_, firsts(), names_.span(), number)), cause));
}

}  // namespace kinplace::detail
