#include "formats/csv/hierarchy_csv.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/csv/hierarchy_rows.hpp"
#include "formats/csv/hierarchy_traces.hpp"
#include "formats/warnings.hpp"
#include "model/draft.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

// A root's empty parent is found nowhere, which makes its row a link to no parent.
static_assert(not_found == no_parent);

bool is_blank(double weight) {
  return std::isnan(weight);
}

/// Turns the rows' ids into entities, and returns the entity of each of `rows.parents`.
std::vector<EntityIndex> find_entities(HierarchyRows& rows, HierarchyDraft& draft,
                                       const ReadOptions& options) {
  draft.names = std::move(rows.ids);
  const NameIndex index(draft.names, draft.link_children, options.threads);
  return find_parents(rows, options, [&](const NameList& wanted) {
    return index.find_all(wanted, draft.names, options.threads);
  });
}

[[noreturn]] void refuse_disagreement(const HierarchyRows& rows, const HierarchyDraft& draft,
                                      const std::vector<double>& by_row, std::size_t row,
                                      std::string_view kind) {
  const EntityIndex entity = draft.link_children[row];
  std::size_t first = 0;
  while (draft.link_children[first] != entity || is_blank(by_row[first])) {
    ++first;
  }
  throw InputError(fmt::format("{}{} has {} {} here but {} on line {}; make its rows agree",
                               rows.lines.locate(row), in_quotes(draft.names.name(entity)), kind,
                               by_row[row], by_row[first], rows.lines.line(first)));
}

/// One value an entity from one a row. An empty cell agrees with anything.
std::vector<double> merge_rows(const HierarchyRows& rows, const HierarchyDraft& draft,
                               std::vector<double> by_row, std::string_view kind) {
  if (by_row.empty() || std::ssize(by_row) == draft.names.size()) {
    return by_row;
  }
  std::vector<double> merged(draft.names.size(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    double& value = merged[draft.link_children[row]];
    if (is_blank(value)) {
      value = by_row[row];
    } else if (!is_blank(by_row[row]) && by_row[row] != value) {
      refuse_disagreement(rows, draft, by_row, row, kind);
    }
  }
  return merged;
}

std::optional<std::string> blank_weight_warning(const HierarchyRows& rows,
                                                const HierarchyDraft& draft) {
  const auto first = std::ranges::find_if(draft.weights, is_blank);
  if (first == draft.weights.end()) {
    return std::nullopt;
  }
  const auto entity = static_cast<EntityIndex>(first - draft.weights.begin());
  const auto row = std::ranges::find(draft.link_children, entity) - draft.link_children.begin();
  return fmt::format("{}{}{} has an empty weight, which counts as 1", rows.lines.locate(row),
                     in_quotes(draft.names.name(entity)),
                     and_more(std::ranges::count_if(draft.weights, is_blank)));
}

/// Adds the parents that have no row of their own, and returns a warning if there are any.
std::optional<std::string> add_missing_parents(const HierarchyRows& rows, HierarchyDraft& draft,
                                               std::vector<EntityIndex>& parents) {
  NameList missing;
  std::vector<EntityIndex> places;
  for (EntityIndex at = 0; at < rows.parents.size(); ++at) {
    if (parents[at] == not_found && !rows.parents.name(at).empty()) {
      missing.push_back(rows.parents.name(at));
      places.push_back(at);
    }
  }
  if (places.empty()) {
    return std::nullopt;
  }
  std::vector<EntityIndex> positions;
  const NameIndex index(missing, positions);
  for (std::size_t at = 0; at < places.size(); ++at) {
    parents[places[at]] = draft.names.size() + positions[at];
  }
  for (EntityIndex at = 0; at < missing.size(); ++at) {
    draft.names.push_back(missing.name(at));
  }
  const auto row = std::ranges::find(rows.parent_positions, places.front());
  return fmt::format(
      "{}the parent {}{} has no row of its own, so it is added with weight 1; a parent must match "
      "an id letter for letter, or be empty for a root",
      rows.lines.locate(row - rows.parent_positions.begin()), in_quotes(missing.name(0)),
      and_more(missing.size()));
}

/// Row i becomes link i.
void link_rows(HierarchyRows& rows, HierarchyDraft& draft, const ReadOptions& options) {
  std::vector<EntityIndex> parents = find_entities(rows, draft, options);
  draft.weights = merge_rows(rows, draft, std::move(rows.weights), "weight");
  draft.family_weights = merge_rows(rows, draft, std::move(rows.family_weights), "family weight");
  rows.constraints.add_to(draft.constraints,
                          {draft.link_children, rows.lines,
                           [&draft](EntityIndex entity) { return draft.names.name(entity); }},
                          options);
  warn(options, blank_weight_warning(rows, draft));
  warn(options, add_missing_parents(rows, draft, parents));
  std::exchange(rows.parents, {});  // frees the text too, which assigning would keep
  draft.link_parents = std::move(rows.parent_positions);
  for (EntityIndex& parent : draft.link_parents) {
    parent = parents[parent];
  }
}

/// One command an entity. An empty cell agrees with anything.
std::vector<std::string> merge_commands(HierarchyRows& rows, const HierarchyDraft& draft) {
  std::vector<std::string> merged(draft.names.size());
  for (std::size_t row = 0; row < draft.link_children.size(); ++row) {
    const EntityIndex entity = draft.link_children[row];
    std::string& command = rows.commands[row];
    if (merged[entity].empty()) {
      merged[entity] = std::move(command);
    } else if (!command.empty() && command != merged[entity]) {
      throw InputError(fmt::format("{}{} has the command {} here but {} above; make its rows agree",
                                   rows.lines.locate(row), in_quotes(draft.names.name(entity)),
                                   in_quotes(command), in_quotes(merged[entity])));
    }
  }
  return merged;
}

Hierarchy read_csv(InputFile file, const ReadOptions& options, std::vector<std::string>* commands) {
  HierarchyRows rows = read_hierarchy_rows(std::move(file), options, commands != nullptr);
  unmark_formulas(rows);
  drop_total_row(rows, options);
  warn_of_total_row(rows, options);
  HierarchyDraft draft;
  link_rows(rows, draft, options);
  if (commands != nullptr) {
    *commands = merge_commands(rows, draft);
  }
  std::ranges::replace_if(draft.weights, is_blank, 1.0);
  std::ranges::replace_if(draft.family_weights, is_blank, 1.0);
  draft.weights.resize(draft.names.size(), 1.0);
  return assemble(std::move(draft), [&rows](std::size_t link) { return rows.lines.locate(link); });
}

}  // namespace

Hierarchy read_hierarchy_csv(InputFile file, const ReadOptions& options) {
  return read_csv(std::move(file), options, nullptr);
}

CommandTable read_commands_csv(InputFile file, const ReadOptions& options) {
  std::vector<std::string> commands;
  Hierarchy hierarchy = read_csv(std::move(file), options, &commands);
  return {std::move(hierarchy), std::move(commands)};
}

}  // namespace kinplace::detail
