#include "formats/csv/cell_lists.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "formats/common/labels.hpp"

namespace kinplace::detail {
namespace {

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

}  // namespace

CellLists::CellLists(const HierarchyRows& rows, std::string_view own_ids, Guesses& ids,
                     Guesses& cells)
    : options_(rows.table.options()), ids_(ids), cells_(cells) {
  for (const char letter : {' ', '|', ';'}) {
    if (rows.peers.any(own_ids.find(letter) != std::string::npos)) {
      separators_in_ids_ += letter;
    }
  }
}

CellNames CellLists::names_in(std::string_view cell) const {
  if (!options_.parent_separator.empty()) {
    return {list_entries(cell, options_.parent_separator)};
  }
  if (options_.literal || (!is_ascii(cell) && is_id(cell)) ||
      cell.find_first_of("|;,\n /+&[{(") == std::string_view::npos) {
    return {{cell}};
  }
  if (std::optional<Names> listed = printed_list(cell)) {
    return {std::move(*listed)};
  }
  const bool is_bare = cell[0] != '[' && cell[0] != '{' && trimmed(cell).size() == cell.size();
  std::string_view doubted;
  for (const std::string_view separator : {"|", ";", ",", "\n", " ", "/", "+", "&"}) {
    if (is_bare && cell.find(separator[0]) == std::string_view::npos) {
      continue;
    }
    Names pieces = list_entries(cell, separator);
    const Reading reading =
        pieces == Names{cell} ? Reading::name : judge(cell, pieces, separator[0]);
    if (reading == Reading::list) {
      return {std::move(pieces)};
    }
    doubted = doubted.empty() && reading == Reading::either ? separator : doubted;
  }
  return {{cell}, doubted};
}

CellLists::Reading CellLists::judge(std::string_view cell, const Names& pieces,
                                    char separator) const {
  const bool is_usual = separator == '|' || separator == ';';
  const auto known = std::ranges::count_if(pieces, [&](std::string_view piece) {
    return is_id(piece, is_usual || separator == ',') ||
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
    const bool is_number = pieces.size() == 2 && looks_like_number(cell) &&
                           (pieces[1] == "0" || (pieces[1].size() == 3 &&
                                                 is_id(fmt::format("{}{}", pieces[0], pieces[1]))));
    return is_number ? Reading::either : Reading::list;
  }
  return known > 0 || (is_usual && pieces.size() > 1 && !is_in_ids(separator)) ? Reading::either
                                                                               : Reading::name;
}

}  // namespace kinplace::detail
