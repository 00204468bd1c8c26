#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/csv/hierarchy_rows.hpp"
#include "partition/inputs.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

bool is_blank(double weight) {
  return std::isnan(weight);
}
bool is_blank(const std::string& command) {
  return command.empty();
}

template <class Spell>
void respell(NameList& names, Spell spell) {
  NameList result;
  for (EntityIndex at = 0; at < names.size(); ++at) {
    result.push_back(spell(at, names.name(at)));
  }
  names = std::move(result);
}

/// Removes the protective apostrophe from ids and parents such as '=1+1, unless some formula has
/// none, which shows that the apostrophes are part of the ids.
void unmark_formulas(HierarchyRows& rows) {
  if (rows.ids.arena.find('\'') == std::string::npos) {
    return;
  }
  bool has_mark = false;
  for (EntityIndex row = 0; row < rows.size(); ++row) {
    if (const std::string_view id = rows.ids.name(row); is_formula(id)) {
      if (!id.starts_with('\'')) {
        return;
      }
      has_mark = true;
    }
  }
  if (has_mark) {
    respell(rows.ids, [](EntityIndex, std::string_view id) { return unmarked(id); });
    respell(rows.parent_cells, [](EntityIndex, std::string_view cell) { return unmarked(cell); });
  }
}

/// Respells ids that differ only in Unicode form to match their first row. Two forms below the same
/// parent stay two entities, as two such files in one folder can be.
void unify_unicode_forms(HierarchyRows& rows) {
  NameMap<EntityIndex> first_row;
  for (EntityIndex row = is_ascii(rows.ids.arena) ? rows.size() : 0; row < rows.size(); ++row) {
    if (!is_composed(rows.ids.name(row))) {
      first_row.try_emplace(composed(rows.ids.name(row)), not_found);
    }
  }
  if (!first_row.empty()) {
    respell(rows.ids, [&](EntityIndex row, std::string_view id) {
      const auto found = first_row.find(composed(id));
      const EntityIndex first = found == first_row.end()     ? row
                                : found->second == not_found ? found->second = row
                                                             : found->second;
      return rows.parent_cell(first) == rows.parent_cell(row) ? id : rows.ids.name(first);
    });
  }
}

/// Merges one value per row into one per entity. Rows must agree, but empty cells are ignored.
template <class Value>
std::vector<Value> merge_rows(const HierarchyRows& rows, const HierarchyDraft& draft,
                              std::vector<Value> by_row, const Value& blank,
                              std::string_view kind) {
  if (by_row.empty() || rows.size() == draft.names.size() - draft.implied_count) {
    by_row.resize(by_row.empty() ? 0 : draft.names.size(), blank);
    return by_row;
  }
  std::vector<Value> merged(draft.names.size(), blank);
  for (EntityIndex row = 0; row < rows.size(); ++row) {
    const EntityIndex entity = draft.link_children[row];
    if (is_blank(merged[entity])) {
      merged[entity] = by_row[row];
    } else if (!is_blank(by_row[row]) && by_row[row] != merged[entity]) {
      EntityIndex first = 0;
      while (draft.link_children[first] != entity || is_blank(by_row[first])) {
        ++first;
      }
      rows.lines.refuse(
          row, fmt::format("{} has {} {} here but {} on line {}; make its rows agree",
                           in_quotes(draft.names.name(entity)), kind,
                           abridged(fmt::format("{}", by_row[row])),
                           abridged(fmt::format("{}", by_row[first])), rows.lines.line(first)));
    }
  }
  return merged;
}

/// Gives every entity the weight 1 if the file has no weights. Otherwise a missing weight is 0.
void fill_blank_weights(const HierarchyRows& rows, HierarchyDraft& draft) {
  const auto blanks =
      std::ranges::count_if(draft.weights, [](double weight) { return is_blank(weight); });
  if (blanks == std::ssize(draft.weights)) {
    if (blanks > 0 && !rows.table.options().weight_column.empty()) {
      rows.lines.refuse(0, "the column of weights is empty; fill it, or give --weight-column none");
    }
    draft.weights.assign(draft.names.size(), 1);
    return;
  }
  for (EntityIndex entity = 0; blanks > 0 && entity < draft.names.size(); ++entity) {
    if (is_blank(draft.weights[entity])) {
      draft.leave_out_weight(entity, 0);
    }
  }
}

/// Adds the weights after the first. The column `none` gives every entity 1, even with no row.
void add_further_weights(HierarchyRows& rows, HierarchyDraft& draft) {
  const ReadOptions& options = rows.table.options();
  draft.weight_name = options.weight_column.empty() ? "weight" : options.weight_column;
  for (std::size_t at = 0; at < rows.further_weights.size(); ++at) {
    const std::string& name = options.further_weight_columns[at];
    std::vector<double> weights =
        merge_rows<double>(rows, draft, std::move(rows.further_weights[at]), NAN, in_quotes(name));
    if (name == "none" && std::ranges::count(rows.table.names(), name) == 0) {
      std::ranges::fill(weights, 1);
    } else if (std::ranges::all_of(weights, [](double weight) { return is_blank(weight); })) {
      rows.lines.refuse(
          0, fmt::format("the column {} is empty; fill it, or do not name it as a weight",
                         in_quotes(name)));
    }
    add_weight_column(draft.further_weights, name, std::move(weights));
  }
}

}  // namespace

CommandTable read_commands_csv(InputFile file, const ReadOptions& options, bool are_jobs) {
  CsvTable table(std::move(file), options,
                 {{column::id, column::parent},
                  {},
                  "id,parent,weight (or say which to take with --id-column and --parent-column, or "
                  "give --format edges for a graph)"});
  HierarchyRows rows(table, are_jobs);
  if (!options.literal) {
    unmark_formulas(rows);
    unify_unicode_forms(rows);
  }
  HierarchyDraft draft;
  const std::vector<EntityIndex> further_rows = link_rows(rows, draft);
  table.finish();
  draft.weights = merge_rows<double>(rows, draft, std::move(rows.weights), NAN, "weight");
  if (!options.literal) {
    refuse_doubtful_rows(rows, draft);
  }
  fill_blank_weights(rows, draft);
  add_further_weights(rows, draft);
  draft.family_weights =
      merge_rows<double>(rows, draft, std::move(rows.family_weights), NAN, "family weight");
  std::ranges::replace_if(
      draft.family_weights, [](double weight) { return is_blank(weight); }, 1.0);
  auto commands = merge_rows<std::string>(rows, draft, std::move(rows.commands), "", "the command");
  rows.constraints->add_to(
      draft.constraints, draft.link_children, rows.lines,
      [&draft](EntityIndex entity) { return draft.names.name(entity); }, draft.names.size());
  const std::size_t row_count = rows.size();
  std::exchange(rows.parent_cells, {});  // frees the memory, which assigning would keep
  std::exchange(rows.parent_cell_of_row, {});
  const auto locate_link = [&](std::size_t link) {
    return rows.lines.locate(link < row_count ? static_cast<EntityIndex>(link)
                                              : further_rows[link - row_count]);
  };
  return {assemble(std::move(draft), locate_link), std::move(commands)};
}

Hierarchy read_hierarchy_csv(InputFile file, const ReadOptions& options) {
  return read_commands_csv(std::move(file), options, false).hierarchy;
}

}  // namespace kinplace::detail
