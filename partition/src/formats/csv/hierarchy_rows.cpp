#include "formats/csv/hierarchy_rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "model/huge_pages.hpp"
#include "partition/job_request.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

using Column = std::optional<std::size_t>;

Column named_weight_column(CsvTable& table, const std::string& chosen) {
  if (chosen == "none" && std::ranges::count(table.names(), chosen) == 0) {
    return std::nullopt;
  }
  const std::size_t column = table.require_named(column::weight, chosen);
  table.claim_numbers(column);
  return column;
}

/// Refuses unread numeric columns when weights are to be summed, as one may be the weights.
void doubt_other_numbers(CsvTable& table) {
  for (const std::size_t column : table.unclaimed()) {
    const auto is_word = [column](const Record& row) {
      const std::string_view cell = row.cell(column);
      return !cell.empty() && !marks_no_value(cell) && !looks_like_amount(cell);
    };
    if (std::ranges::none_of(std::span(table.sample()).subspan(1), is_word)) {
      table.refuse_if_filled(
          column, true,
          fmt::format("to sum it, give --weight-column {}, and to count the entities, "
                      "--weight-column none",
                      in_quotes(table.names()[column])));
    }
  }
}

double read_weight(CsvTable& table, std::size_t column, std::string_view id,
                   std::string_view kind) {
  const std::string_view text = table.field(column);
  if (const auto whole = parse_whole_number(text); whole && text.size() < 16) {
    return static_cast<double>(*whole);
  }
  // A dash is not a missing value here, since accounting formats write it for 0.
  if (text.empty() || (marks_no_value(text) && !is_dash(text))) {
    return NAN;
  }
  const std::optional<double> value = table.number(column);
  if (!value || !std::isfinite(*value) || *value < 0) {
    const std::string_view fault = !value ? "is not a number; write one such as 12 or 0.5, with no "
                                            "unit, or give --weight-column none"
                                   : std::isfinite(*value)
                                       ? "is negative; it must be 0 or more"
                                       : "is not finite; give a number, 0 or more";
    table.fail(fmt::format("the {} {} of {} {}", kind, in_quotes(text), in_quotes(id), fault));
  }
  return *value;
}

/// An empty cell means 1, and a root's quantity is never used.
double read_quantity(HierarchyRows& rows, std::string_view id) {
  CsvTable& table = rows.table;
  const std::string_view text = table.field(*rows.quantity_column);
  const std::string_view parent = table.field(rows.parent_column);
  if (text.empty() || (marks_no_value(text) && (parent.empty() || marks_no_value(parent)))) {
    return 1;
  }
  const std::optional<double> value = table.number(*rows.quantity_column);
  if (!value || !std::isfinite(*value)) {
    table.fail(
        fmt::format("the quantity {} of {} is not a finite number; write one such as 2 or "
                    "0.5, with no unit",
                    in_quotes(text), in_quotes(id)));
  }
  return *value;
}

double read_request(CsvTable& table, const RequestColumn& cells, std::string_view id) {
  const std::string_view text = table.field(*cells.column);
  if (text.empty() || marks_no_value(text)) {
    return NAN;
  }
  const double value = table.number(*cells.column).value_or(-1);
  const bool is_time = cells.role.name == "timeout";
  const double least = cells.role.name == "cpus" ? 1 : 0;
  if (!std::isfinite(value) || value < least ||
      (!is_time && (value != std::floor(value) || value > max_requested_count))) {
    table.fail(fmt::format(
        "{} has {} under '{}'; write {}, or leave the cell empty", in_quotes(id), in_quotes(text),
        cells.role.name,
        is_time ? "a number of seconds"
                : fmt::format("a whole number from {} to {}", least, max_requested_count)));
  }
  return value;
}

double sum_of_weights(const HierarchyRows& rows) {
  const auto add = [](double sum, double next) { return std::isnan(next) ? sum : sum + next; };
  return std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0, add);
}

/// Answers the two questions that a row may raise about all rows above it. For those of earlier
/// parts it guesses, until revise() has asked their ranks.
class RowsAbove {
 public:
  [[nodiscard]] double weight(const HierarchyRows& rows) {
    is_weight_used_ = true;
    return earlier_weight_ + sum_of_weights(rows);
  }

  /// Tells whether a row above has this id. The search for it goes on where `searched` stopped.
  [[nodiscard]] bool have_id(const HierarchyRows& rows, std::string_view id,
                             EntityIndex& searched) {
    while (searched < rows.size() && rows.ids.name(searched) != id) {
      ++searched;
    }
    return searched < rows.size() || is_earlier_.try_emplace(std::string(id)).first->second;
  }

  /// Collective. Returns whether a guess was wrong.
  [[nodiscard]] bool revise(const HierarchyRows& rows) {
    const Peers& peers = rows.peers;
    bool was_wrong = false;
    if (peers.any(is_weight_used_)) {
      const std::vector<double> sums = peers.all(sum_of_weights(rows));
      const double sum = std::accumulate(sums.begin(), sums.begin() + peers.rank(), 0.0);
      was_wrong = std::exchange(earlier_weight_, sum) != sum && is_weight_used_;
    }
    for (std::map<std::string, bool> left = is_earlier_;
         const auto id =
             peers.first(left.empty() ? std::nullopt : std::optional(left.begin()->first));) {
      EntityIndex row = 0;
      while (row < rows.size() && rows.ids.name(row) != *id) {
        ++row;
      }
      const bool is_earlier =
          peers.least(row < rows.size() ? peers.rank() : peers.size()) < peers.rank();
      if (left.erase(*id) > 0 && is_earlier) {
        was_wrong = !std::exchange(is_earlier_[*id], true) || was_wrong;
      }
    }
    return was_wrong;
  }

 private:
  double earlier_weight_ = 0;
  bool is_weight_used_ = false;
  /// The ids that were asked for, and whether an earlier part has each.
  std::map<std::string, bool> is_earlier_;
};

/// Tells whether the row is an unlabelled sum of the weights above it, as AutoSum leaves.
bool is_bare_sum(HierarchyRows& rows, RowsAbove& above) {
  return rows.weight_column && rows.table.field(rows.parent_column).empty() &&
         is_about(rows.table.number(*rows.weight_column).value_or(-1), above.weight(rows));
}

std::string too_many_rows() {
  return fmt::format("a hierarchy file can have at most {} rows", max_rows);
}

void add_link_cells(HierarchyRows& rows, std::string_view id) {
  const CsvTable& table = rows.table;
  const EntityIndex row = rows.size();
  if (id.empty()) {
    table.fail("the id is empty; name the entity or remove the row");
  }
  if (row == max_rows) {
    table.fail(too_many_rows());
  }
  if (id.size() > max_id_size) {
    require_short_id(id, table.file_name(), table.line());
  }
  rows.lines.add(row, table.line());
  rows.ids.push_back(id);
  // Cells mostly differ in their last byte, which is quicker to compare than the whole.
  const std::string_view parent = table.field(rows.parent_column);
  if (row == 0 || (!parent.empty() && !rows.parent_cells.arena.ends_with(parent.back())) ||
      rows.parent_cell(row - 1) != parent) {
    rows.parent_cells.push_back(parent);
  }
  rows.parent_cell_of_row.push_back(rows.parent_cells.size() - 1);
  if (table.fields().size() <= rows.parent_column && rows.parent_column != no_parent_column) {
    rows.short_rows.push_back(row);
  }
  const char last = static_cast<char>(id.back() | ' ');  // a quick filter for total labels
  if ((last == 'l' || last == 'm' || last == 's' || last == ':') && is_total_label(id)) {
    if (table.starts_literally()) {
      rows.vouched_row = row;
    } else {
      rows.total_rows.emplace_back(row, lower_case(id) == "sum");
    }
  }
  if (table.starts_with_hash()) {
    rows.hash_rows.emplace_back(row, table.field(0));
  }
}

/// Reserves memory for the whole file, given the fraction that has been read. Growing by doubling
/// would touch twice the memory, while reserved pages that stay untouched cost nothing.
void reserve_rest(HierarchyRows& rows, double progress) {
  const auto reserve = [progress](auto& list) {
    reserve_huge(list, static_cast<std::size_t>(1.5 * static_cast<double>(list.size()) / progress));
  };
  [&](auto&... lists) { (reserve(lists), ...); }(
      rows.ids.arena, rows.ids.offsets, rows.parent_cells.arena, rows.parent_cells.offsets,
      rows.parent_cell_of_row, rows.weights, rows.family_weights);
}

/// Claims the commands and, if there are any, what the jobs ask for.
void claim_job_columns(HierarchyRows& rows) {
  CsvTable& table = rows.table;
  rows.command_column =
      rows.purpose == Purpose::jobs ? table.require(column::command) : table.find(column::command);
  if (!rows.command_column) {
    return;
  }
  for (RequestColumn& cells : rows.requests) {
    cells.column = table.find(cells.role);
    if (cells.column) {
      table.claim_numbers(*cells.column);
      if (const std::string unit = lower_case(table.name_of(*cells.column).unit);
          cells.role.name == "timeout" && !unit.empty() && !is_among(unit, "s sec secs seconds")) {
        table.fail(fmt::format("a timeout is in seconds, not {}; convert it", in_quotes(unit)));
      }
    }
  }
  if (table.options().name_unused) {
    table.warn(table.line(), "a hierarchy does not keep the column 'command'");
  }
}

/// Tells whether the first rows have only the ids of other rows in this column.
bool holds_other_ids(const HierarchyRows& rows, std::size_t column) {
  const auto sample = std::span(rows.table.sample()).subspan(1);
  std::set<std::string_view> ids;
  for (const Record& row : sample) {
    ids.insert(row.cell(rows.id_column));
  }
  return std::ranges::all_of(sample, [&](const Record& row) {
    const std::string_view cell = row.cell(column);
    const auto is_other = [&](auto id) {
      return ids.contains(id) && id != row.cell(rows.id_column);
    };
    return is_other(cell) || std::ranges::all_of(split(cell, ",;| "), is_other);
  });
}

void claim_columns(HierarchyRows& rows) {
  CsvTable& table = rows.table;
  const ReadOptions& options = table.options();
  // Columns that the user named are claimed first, since one may have another's default name.
  const bool is_weight_named = !options.weight_column.empty();
  rows.weight_column =
      is_weight_named ? named_weight_column(table, options.weight_column) : Column();
  for (const std::string& name : options.further_weight_columns) {
    rows.further_weight_columns.push_back(named_weight_column(table, name));
    rows.further_weights.emplace_back();
  }
  const Column parent = options.parent_column.empty()
                            ? Column()
                            : table.require_named(column::parent, options.parent_column);
  rows.id_column = options.id_column.empty() ? table.require(column::id)
                                             : table.require_named(column::id, options.id_column);
  claim_job_columns(rows);
  rows.parent_column = parent                ? *parent
                       : rows.command_column ? table.find(column::parent).value_or(no_parent_column)
                                             : table.require(column::parent);
  rows.constraints.emplace(table);
  rows.family_weight_column = table.find(column::family_weight);
  rows.quantity_column =
      rows.purpose == Purpose::quantities ? table.find(column::quantity) : Column();
  rows.weight_column = is_weight_named ? rows.weight_column : table.find(column::weight);
  if (!is_weight_named && !rows.weight_column && options.sums_weights) {
    doubt_other_numbers(table);
  }
  table.start_rows(rows.id_column);
}

void add_other_cells(HierarchyRows& rows, std::string_view id) {
  if (rows.constraints->has_columns()) {
    rows.constraints->read(rows.size() - 1, id);
  }
  if (rows.weight_column) {
    rows.weights.push_back(read_weight(rows.table, *rows.weight_column, id, "weight"));
  }
  for (std::size_t at = 0; at < rows.further_weights.size(); ++at) {
    const Column column = rows.further_weight_columns[at];
    rows.further_weights[at].push_back(column ? read_weight(rows.table, *column, id, "weight") : 1);
  }
  if (rows.family_weight_column) {
    rows.family_weights.push_back(
        read_weight(rows.table, *rows.family_weight_column, id, "family weight"));
  }
  if (rows.quantity_column) {
    rows.quantities.push_back(read_quantity(rows, id));
  }
  if (rows.command_column) {
    rows.commands.emplace_back(rows.table.field(*rows.command_column));
    for (RequestColumn& cells : rows.requests) {
      if (cells.column) {
        cells.values.push_back(read_request(rows.table, cells, id));
      }
    }
  }
}

void read_part(HierarchyRows& rows, RowsAbove& above) {
  CsvTable& table = rows.table;
  // A row "child,parent" that repeats the header is data if an entity is named "parent".
  const std::function<bool()> has_parent = [&, searched = EntityIndex{0}]() mutable {
    return above.have_id(rows, table.field(rows.parent_column), searched);
  };
  while (table.next(has_parent)) {
    const std::string_view id = table.field(rows.id_column);
    if (id.empty() && is_bare_sum(rows, above)) {
      table.warn(table.line(),
                 "skipping this row with no id, whose weight is the sum of those above");
      continue;
    }
    add_link_cells(rows, id);
    add_other_cells(rows, id);
    if (rows.size() == 1 << 14 && table.progress() > 0) {
      reserve_rest(rows, table.progress());
    }
  }
}

/// Collective. Tells whether this part's first parent cell equals the last one before it.
bool continues_run(const HierarchyRows& rows) {
  const Peers& peers = rows.peers;
  const std::int64_t end = rows.firsts[peers.rank() + 1];
  NameList last;
  if (rows.size() > 0 && end < rows.firsts.back()) {
    last.push_back(rows.parent_cell(rows.size() - 1));
  }
  const Delivery to_next(peers, last.size(),
                         [&](std::size_t) { return block_of(rows.firsts, end); });
  last = to_next.send(std::move(last));
  return last.size() > 0 && last.name(0) == rows.parent_cell(0);
}

}  // namespace

HierarchyRows::HierarchyRows(const Peers& ranks, CsvTable& source, Purpose use)
    : peers(ranks), table(source), purpose(use), lines(table.file_name()) {
  claim_columns(*this);
  for (const std::size_t column : table.unclaimed()) {
    if (purpose == Purpose::jobs &&
        is_among(table.name_of(column).key,
                 "dependson dependencies after prerequisites predecessors upstream")) {
      table.refuse_if_filled(column, false,
                             "it may name more parents; list them all in the column of parents, or "
                             "give --literal to ignore it");
    } else if (parent_column == no_parent_column && holds_other_ids(*this, column)) {
      table.refuse_if_filled(column, false,
                             "it may name each job's parents; give --parent-column if so, and "
                             "otherwise --literal");
    }
  }
}

void HierarchyRows::refuse_first(std::string_view cause) const {
  if (size() > 0) {
    lines.refuse(0, cause);
  }
  peers.check();
}

void HierarchyRows::refuse_links() const {
  refuse_line(table.file_name(), peers.most(table.line()),
              fmt::format("a file can have at most {} links", max_rows));
}

std::unique_ptr<HierarchyRows> read_hierarchy_rows(const Peers& peers, TableParts& parts,
                                                   Purpose purpose) {
  std::unique_ptr<HierarchyRows> rows;
  RowsAbove above;
  parts.read(
      {[&](CsvTable& table) { rows = std::make_unique<HierarchyRows>(peers, table, purpose); },
       [&](CsvTable& /*table*/) { read_part(*rows, above); }, [&] { return above.revise(*rows); }});
  rows->firsts = peers.firsts(rows->size());
  if (const std::int64_t extra = max_rows - rows->firsts[peers.rank()];
      extra >= 0 && extra < rows->size()) {
    parts.refuse(rows->lines.line(extra), too_many_rows());
  }
  parts.report();
  if (rows->firsts.back() == 0) {
    refuse_line(rows->table.file_name(), peers.most(rows->table.line()),
                "the file has a header but no entities");
  }
  rows->continues_run = continues_run(*rows);
  return rows;
}

}  // namespace kinplace::detail
