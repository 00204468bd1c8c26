#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "formats/csv/hierarchy_rows.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

class RowDoubts {
 public:
  RowDoubts(const HierarchyRows& rows, const HierarchyDraft& draft) : rows_(rows), draft_(draft) {}

  void refuse_short_rows() {
    for (const EntityIndex row : rows_.short_rows) {
      if (!has_children(row)) {
        refuse(row, "a root, or a note or a row that is cut short",
               "end a root's row with a delimiter");
      }
    }
  }

  void refuse_comments() {
    for (const auto& [row, cell] : rows_.hash_rows) {
      const bool is_linked = rows_.id_column == 0
                                 ? has_children(row)
                                 : rows_.parent_column == 0 && has_listed_parent(row);
      if (!is_linked &&
          (cell.starts_with("# ") || !rows_.commands.empty() || !is_hash_in_names(row, cell))) {
        refuse(row, "an entity, or a row that was made a comment", "remove a comment");
      }
    }
  }

  void refuse_totals() {
    constexpr std::size_t most_tries = 64;  // each try may scan all rows
    for (const EntityIndex row :
         std::span(rows_.total_rows).first(std::min(rows_.total_rows.size(), most_tries))) {
      refuse_total_if(may_be_labelled_total(row), row);
    }
    const EntityIndex last = rows_.size() - 1;
    refuse_total_if(last != rows_.vouched_row && may_be_last_total(last), last);
  }

 private:
  [[nodiscard]] std::string_view id(EntityIndex row) const {
    return draft_.names.name(draft_.link_children[row]);
  }
  [[nodiscard]] double weight(EntityIndex row) const {
    return draft_.weights.empty() ? NAN : draft_.weights[draft_.link_children[row]];
  }
  [[nodiscard]] bool has_listed_parent(EntityIndex row) const {
    const EntityIndex parent = draft_.link_parents[row];
    return parent != no_parent && parent < draft_.names.size() - draft_.implied_count;
  }
  /// Tells whether the parent is empty, or a stray number: a spreadsheet may sum that column too.
  [[nodiscard]] bool lacks_parent(EntityIndex row) const {
    return draft_.link_parents[row] == no_parent ||
           (!has_listed_parent(row) && looks_like_number(rows_.parent_cell(row)));
  }

  bool has_children(EntityIndex row) {
    if (is_parent_.empty()) {
      is_parent_.resize(draft_.names.size() + 1);
      for (const EntityIndex parent : draft_.link_parents) {
        is_parent_[parent + 1] = true;
      }
    }
    return is_parent_[draft_.link_children[row] + 1];
  }

  /// Tells whether the file has real names that start with #, as in #12 or chat channels.
  [[nodiscard]] bool is_hash_in_names(EntityIndex row, std::string_view cell) const {
    const bool is_number = parse_whole_number(cell.substr(1)) &&
                           !parse_whole_number(rows_.table.sample().back().cell(0)) &&
                           !parse_whole_number(rows_.table.sample()[1].cell(0));
    return is_number || (rows_.id_column == 0 && rows_.parent_cell(row).starts_with('#')) ||
           (rows_.hash_rows.size() > 2 && 10 * std::ssize(rows_.hash_rows) > 7L * rows_.size());
  }

  /// Returns how many other weights are above 0 if `row` weighs their sum, and otherwise 0.
  [[nodiscard]] EntityIndex terms_of_total(EntityIndex row) const {
    double sum = -weight(row);
    EntityIndex terms = -1;
    for (const double each : draft_.weights) {
      sum += each > 0 ? each : 0;
      terms += each > 0 ? 1 : 0;
    }
    return is_about(weight(row), sum) ? terms : 0;
  }

  /// Tells whether the weight of `row` is the sum of two or more rows directly above it.
  [[nodiscard]] bool sums_rows_above(EntityIndex row) const {
    double sum = 0;
    for (EntityIndex above = row - 1; above >= 0 && sum <= weight(row); --above) {
      sum += weight(above) > 0 ? weight(above) : 0;
      if (above < row - 1 && is_about(weight(row), sum)) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool may_be_labelled_total(EntityIndex row) const {
    if (std::isnan(weight(row))) {
      return lacks_parent(row) && row > 1 && row == rows_.size() - 1;
    }
    // A row named "sum" that has a parent is more likely a task than a total.
    return (lacks_parent(row) || lower_case(id(row)) != "sum") &&
           (sums_rows_above(row) || terms_of_total(row) > 1);
  }

  /// Tells whether the last row may be a total, judging by its weight since its label may be in any
  /// language. Among a few entities with no links, one may equal the sum by chance.
  [[nodiscard]] bool may_be_last_total(EntityIndex row) const {
    const EntityIndex terms = lacks_parent(row) ? terms_of_total(row) : 0;
    return terms > 4 || (terms > 1 && rows_.parent_cells.size() > 1);
  }

  void refuse_total_if(bool has_sum, EntityIndex row) {
    if (has_sum && !has_children(row) && (rows_.commands.empty() || rows_.commands[row].empty())) {
      refuse(row, "an entity, or a row of totals", "remove a row of totals");
    }
  }

  [[noreturn]] void refuse(EntityIndex row, std::string_view readings,
                           std::string_view advice) const {
    rows_.lines.refuse(
        row, fmt::format("{} may be {}; {}, or give --literal to take every row as written",
                         in_quotes(id(row)), readings, advice));
  }

  const HierarchyRows& rows_;
  const HierarchyDraft& draft_;
  /// Whether each entity has children, indexed by entity + 1. It is filled on first use.
  std::vector<bool> is_parent_;
};

}  // namespace

bool is_about(double total, double sum) {
  return sum > 0 && std::abs(total - sum) <= 0.005 * sum;
}

void refuse_doubtful_rows(const HierarchyRows& rows, const HierarchyDraft& draft) {
  RowDoubts doubts(rows, draft);
  doubts.refuse_comments();
  doubts.refuse_short_rows();
  doubts.refuse_totals();
}

}  // namespace kinplace::detail
