#include "partition/tables/column_names.hpp"

#include <algorithm>

#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

std::string key_of(std::string_view text) {
  std::string key(text);
  std::erase_if(key, [](char letter) {
    return (letter & 0x80) == 0 && (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9');
  });
  return key;
}

/// Tells whether `typed` is within one edit (insertion, deletion, change or swap) of `name`. Short
/// names and first letters must be exact, so "bin" does not match "pin", nor "height" "weight".
bool is_misspelling(std::string_view typed, std::string_view name) {
  const auto same_start = std::ranges::mismatch(typed, name).in1 - typed.begin();
  if (same_start == 0 || name.size() < 5) {
    return typed == name;
  }
  typed.remove_prefix(same_start);
  name.remove_prefix(same_start);
  while (!typed.empty() && !name.empty() && typed.back() == name.back()) {
    typed.remove_suffix(1);
    name.remove_suffix(1);
  }
  return (typed.size() <= 1 && name.size() <= 1) ||
         (typed.size() == 2 && name.size() == 2 && typed[0] == name[1] && typed[1] == name[0]);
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
  for (const std::string_view stem : {"memory", "mem", "ram"}) {
    if (unit.empty() && key.starts_with(stem) && is_memory_unit(key.substr(stem.size()))) {
      unit = key.substr(stem.size());
      key = stem;
    }
  }
}

bool ColumnName::names(const ColumnRole& role) const {
  return key == key_of(role.name) || is_among(key, role.other_names);
}

bool ColumnName::suggests(const ColumnRole& role) const {
  if (role.name == "together" && key.starts_with("anti")) {
    return false;
  }
  const std::string name = key_of(role.name);
  const auto is_near = [&](std::string_view word) {
    return is_misspelling(word, name) ||
           std::ranges::any_of(split_words(role.hints), [word](std::string_view hint) {
             return hint.size() > 7 ? is_misspelling(word, hint) : word == hint;
           });
  };
  if (role.kind == column::text) {
    return is_near(key);
  }
  const auto is_part = [&](std::string_view word) {
    return is_near(word) || is_among(word, role.other_names);
  };
  return is_part(key) || (name.size() > 4 && key.ends_with(name)) ||
         std::ranges::any_of(split(exact, "_.:/()[]0123456789"), is_part);
}

}  // namespace kinplace::detail
