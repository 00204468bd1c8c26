#include "formats/csv/hierarchy_traces.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "formats/fields.hpp"
#include "formats/warnings.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

template <class Test>
EntityIndex find_name(const NameList& names, Test test) {
  for (EntityIndex at = 0; at < names.size(); ++at) {
    if (test(at, names.name(at))) {
      return at;
    }
  }
  return not_found;
}

template <class Spell>
NameList respelt(const NameList& names, Spell spell) {
  NameList result;
  for (EntityIndex at = 0; at < names.size(); ++at) {
    result.push_back(spell(at, names.name(at)));
  }
  return result;
}

void pop_name(NameList& names) {
  names.offsets.pop_back();
  names.arena.resize(names.offsets.back());
}

double sum_of(std::span<const double> weights) {
  double sum = 0;
  for (const double weight : weights) {
    sum += std::isnan(weight) ? 0 : weight;
  }
  return sum;
}

std::string locate_parent(const HierarchyRows& rows, EntityIndex position) {
  return rows.lines.locate(std::ranges::find(rows.parent_positions, position) -
                           rows.parent_positions.begin());
}

void empty_absent_parents(HierarchyRows& rows, std::span<const EntityIndex> entities,
                          const ReadOptions& options) {
  const auto is_absent = [entities](EntityIndex at, std::string_view name) {
    return entities[at] == not_found && !name.empty() && marks_no_value(name);
  };
  if (const EntityIndex first = find_name(rows.parents, is_absent); first != not_found) {
    warn(options, fmt::format("{}the parent {} is no id, so it counts as empty",
                              locate_parent(rows, first), in_quotes(rows.parents.name(first))));
    rows.parents = respelt(rows.parents, [&](EntityIndex at, std::string_view name) {
      return is_absent(at, name) ? "" : name;
    });
  }
}

}  // namespace

void unmark_formulas(HierarchyRows& rows) {
  const auto is_marked = [](EntityIndex, std::string_view name) { return is_marked_formula(name); };
  const auto is_bare_formula = [](EntityIndex, std::string_view name) {
    return !name.starts_with('\'') && is_formula(name);
  };
  if (rows.ids.arena.find('\'') == std::string::npos ||
      find_name(rows.ids, is_marked) == not_found ||
      find_name(rows.ids, is_bare_formula) != not_found) {
    return;
  }
  for (NameList* names : {&rows.ids, &rows.parents}) {
    *names = respelt(*names, [](EntityIndex, std::string_view name) {
      return name.substr(is_marked_formula(name) ? 1 : 0);
    });
  }
}

void drop_total_row(HierarchyRows& rows, const ReadOptions& options) {
  const EntityIndex last = rows.ids.size() - 1;
  const std::string_view id = rows.ids.name(last);
  const std::string_view parent = rows.parents.name(rows.parent_positions[last]);
  if (!is_total_label(id) || last < 2) {
    return;
  }
  // A spreadsheet may have summed numeric parents too.
  const auto named = [](std::string_view wanted) {
    return [wanted](EntityIndex, std::string_view name) { return name == wanted; };
  };
  const bool has_parent =
      !parent.empty() && !marks_no_value(parent) &&
      (!looks_like_number(parent) || find_name(rows.ids, named(parent)) != not_found);
  if (has_parent || find_name(rows.parents, named(id)) != not_found) {
    return;
  }
  if (rows.weights.empty() ||
      !is_sum_of(rows.weights.back(), std::span(rows.weights).first(last))) {
    return;
  }
  warn(options, fmt::format("{}skipping the row {}, whose weight is the sum of those above",
                            rows.lines.locate(last), in_quotes(id)));
  pop_name(rows.ids);
  if (rows.parent_positions[last] != rows.parent_positions[last - 1]) {
    pop_name(rows.parents);
  }
  rows.parent_positions.pop_back();
  rows.weights.pop_back();
  rows.family_weights.resize(std::min<std::size_t>(rows.family_weights.size(), last));
  rows.constraints.drop(last);
}

void warn_of_total_row(const HierarchyRows& rows, const ReadOptions& options) {
  // Among a few rows, one may weigh half by chance.
  const double half = rows.ids.size() > 5 ? sum_of(rows.weights) / 2 : 0;
  int searches_left = rows.ids.size() > 2 ? 8 : 0;  // each reads all parents
  for (EntityIndex row = 0; row < rows.ids.size() && searches_left > 0; ++row) {
    const std::string_view id = rows.ids.name(row);
    const bool is_root = rows.parents.name(rows.parent_positions[row]).empty();
    // Below a parent, "sum" is more likely a task.
    if (!is_root && !id.ends_with("otal") && !id.ends_with("OTAL")) {
      continue;
    }
    const bool is_sum = is_root && half > 0 && std::abs(rows.weights[row] - half) <= 1e-6 * half;
    // Excel labels a subtotal "North Total".
    if (!is_sum && !is_total_label(id.substr(id.rfind(' ') + 1))) {
      continue;
    }
    --searches_left;
    if (find_name(rows.parents, [id](EntityIndex, auto name) { return name == id; }) == not_found) {
      warn(options, fmt::format("{}{}{} counts as an entity; if the row holds totals, remove it",
                                rows.lines.locate(row), in_quotes(id),
                                is_sum ? ", which weighs as much as all other rows," : ""));
      return;
    }
  }
}

bool is_sum_of(double total, std::span<const double> weights) {
  const double sum = sum_of(weights);
  return std::abs(total - sum) <= 0.005 * sum;
}

std::vector<EntityIndex> find_parents(HierarchyRows& rows, const ReadOptions& options,
                                      const FindEntities& find) {
  std::vector<EntityIndex> entities = find(rows.parents);
  empty_absent_parents(rows, entities, options);
  const auto is_as_given = [&entities](EntityIndex at, std::string_view name) {
    return entities[at] != not_found || (!name.empty() && whole_part(name) == name);
  };
  if (find_name(rows.parents, is_as_given) != not_found) {
    return entities;
  }
  NameList whole = respelt(rows.parents, [](EntityIndex, auto name) { return whole_part(name); });
  std::vector<EntityIndex> found = find(whole);
  if (std::ranges::max(found) == not_found) {
    return entities;
  }
  rows.parents = std::move(whole);
  return found;
}

}  // namespace kinplace::detail
