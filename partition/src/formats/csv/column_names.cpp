#include "formats/csv/column_names.hpp"

#include <algorithm>
#include <array>

#include "formats/csv/csv_preview.hpp"
#include "formats/csv/decimal_mark.hpp"
#include "formats/fields.hpp"

namespace kinplace::detail {
namespace {

std::string key_of(std::string_view text) {
  std::string key = lower_case(text);
  std::erase_if(key, [](char letter) {
    return (letter & 0x80) == 0 && (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9');
  });
  return key;
}

/// Whether one letter added, dropped, changed or swapped with the next makes `a` into `b`.
bool is_one_slip_away(std::string_view a, std::string_view b) {
  const auto same_start = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same_start);
  b.remove_prefix(same_start);
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  return (a.size() <= 1 && b.size() <= 1) ||
         (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

/// What a row's cells are, were it a header.
struct CellCounts {
  int filled = 0;
  int numbers = 0;
  int known = 0;
  bool has_id = false;
  bool has_exact_id = false;
};

CellCounts count_cells(std::span<const std::string_view> cells, const ReadOptions& options) {
  constexpr std::string_view plain_names =
      "parent weight family_weight memory pin together apart needs speed gpus host hostname tags";
  const auto is_given = [](const ColumnName& name, const std::string& given) {
    return !given.empty() && name.key == ColumnName(given).key;
  };
  CellCounts counts;
  for (const std::string_view cell : cells) {
    counts.filled += cell.empty() ? 0 : 1;
    if (cell.empty() || looks_like_number(cell)) {
      counts.numbers += cell.empty() ? 0 : 1;
      continue;
    }
    const ColumnName name(cell);
    const bool is_exact_id = name.is_among("id node") || is_given(name, options.id_column);
    const bool is_id = is_exact_id || name.is_among(other_id_names);
    const auto lists = {plain_names, other_parent_names, other_weight_names, other_node_names};
    const bool is_known =
        is_id || is_given(name, options.parent_column) ||
        std::ranges::any_of(lists, [&](auto list) { return name.is_among(list); });
    counts.known += is_known ? 1 : 0;
    counts.has_id = counts.has_id || is_id;
    counts.has_exact_id = counts.has_exact_id || is_exact_id;
  }
  return counts;
}

int rank_of(const CellCounts& counts) {
  if (!counts.has_id) {
    return counts.known > 1 && counts.numbers == 0 ? 3 : std::min(counts.known, 1);
  }
  // A title, a line such as "Name,test run" and a row of data may each hold one of our names.
  if (counts.known > 1 && (counts.has_exact_id || counts.numbers == 0)) {
    return best_rank;
  }
  if (counts.filled == 1) {
    return counts.has_exact_id ? 2 : 1;
  }
  return counts.has_exact_id && counts.numbers == 0 ? 3 : 2;
}

}  // namespace

ColumnName::ColumnName(std::string_view text) {
  for (const std::string_view word : split_words(text)) {
    exact.append(exact.empty() ? "" : "_").append(lower_case(word));
  }
  std::ranges::replace(exact, '-', '_');
  std::size_t end = exact.size();
  const std::size_t bracket = exact.find_last_of("([");
  const std::size_t last_word = exact.rfind('_') + 1;
  if (bracket > 0 && bracket < end && (exact.ends_with(')') || exact.ends_with(']'))) {
    end = bracket;
  } else if (last_word > 1 && end - last_word > 1 && is_memory_unit(exact.substr(last_word))) {
    end = last_word;
  }
  key = key_of(exact.substr(0, end));
  unit = key_of(exact.substr(end));
}

bool ColumnName::is_among(std::string_view names) const {
  return !key.empty() && std::ranges::any_of(split_words(names), [this](std::string_view name) {
    return key == key_of(name);
  });
}

bool ColumnName::resembles(std::string_view name) const {
  const std::string wanted = key_of(name);
  return key.size() >= 3 && (is_one_slip_away(key, wanted) || wanted.starts_with(key) ||
                             key.starts_with(wanted) || key.ends_with(wanted));
}

int header_rank(std::span<const std::string_view> cells, const ReadOptions& options) {
  const int rank = rank_of(count_cells(cells, options));
  // NumPy writes its header as a comment, but a comment may also describe the header below it.
  return is_remark(cells.front()) ? std::min(rank, 2) : rank;
}

bool is_total_label(std::string_view text) {
  constexpr auto labels = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "somme",
       "subtotal", "sub-total", "sub total", "gesamtergebnis", "gesamtsumme", "zwischensumme",
       "total general"});
  text.remove_suffix(text.ends_with(':') ? 1 : 0);
  return std::ranges::any_of(labels, [text](std::string_view label) {
    return label.size() == text.size() && label[0] == (text[0] | ' ') && label == lower_case(text);
  });
}

}  // namespace kinplace::detail
