#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "formats/csv/hierarchy_rows.hpp"
#include "model/block_cycles.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::detail {
namespace {

/// A row that may be no entity.
struct Suspect {
  /// The row's number in the whole file.
  std::int64_t row = 0;
  std::int64_t line = 0;
  EntityIndex entity = 0;
  double weight = NAN;
  bool lacks_parent = false;
  bool is_named_sum = false;
  /// Whether it has children or a command, which show that it is an entity.
  bool is_used = false;
};

class RowDoubts {
 public:
  RowDoubts(const HierarchyRows& rows, const LinkedRows& linked, const HierarchyDraft& draft,
            const RowOwners& owners)
      : rows_(rows),
        peers_(rows.peers),
        draft_(draft),
        owners_(owners),
        blocks_{rows.peers, linked.firsts, draft.names.span()},
        listed_count_(linked.listed_count) {}

  void refuse_short_rows() {
    if (!find_children_if(!rows_.short_rows.empty())) {
      return;
    }
    const auto found = std::ranges::find_if(rows_.short_rows,
                                            [this](EntityIndex row) { return !has_children(row); });
    refuse(first_of(found == rows_.short_rows.end() ? not_found : *found),
           "a root, or a note or a row that is cut short", "end a root's row with a delimiter");
  }

  void refuse_comments() {
    if (!find_children_if(!rows_.hash_rows.empty())) {
      return;
    }
    const std::int64_t count = peers_.sum(std::ssize(rows_.hash_rows));
    const bool are_usual = count > 2 && 10 * count > 7 * rows_.firsts.back();
    const auto found = std::ranges::find_if(rows_.hash_rows, [&](const auto& hash_row) {
      const auto& [row, cell] = hash_row;
      const bool is_linked = rows_.id_column == 0
                                 ? has_children(row)
                                 : rows_.parent_column == 0 && has_listed_parent(row);
      return !is_linked && (cell.starts_with("# ") || rows_.command_column ||
                            !(are_usual || is_hash_in_names(row, cell)));
    });
    refuse(first_of(found == rows_.hash_rows.end() ? not_found : found->first),
           "an entity, or a row that was made a comment", "remove a comment");
  }

  void refuse_totals() {
    const Firsts labelled = peers_.firsts(std::ssize(rows_.total_rows));
    const bool is_end = rows_.size() > 0 && rows_.firsts[peers_.rank() + 1] == rows_.firsts.back();
    const EntityIndex last = rows_.size() - 1;
    const bool doubts_last = is_end && last != rows_.vouched_row && lacks_parent(last);
    if (labelled.back() == 0 && !peers_.any(doubts_last && rows_.weight_column)) {
      return;
    }
    find_weights();
    constexpr std::int64_t most_tries = 64;  // each try may scan all rows
    for (std::int64_t at = 0; at < std::min(labelled.back(), most_tries); ++at) {
      const auto [row, is_sum] = block_of(labelled, at) == peers_.rank()
                                     ? rows_.total_rows[at - labelled[peers_.rank()]]
                                     : std::pair(not_found, false);
      refuse_total_if(may_be_labelled_total(*first_of(row, is_sum)), row);
    }
    if (const std::optional<Suspect> suspect = first_of(doubts_last ? last : not_found)) {
      refuse_total_if(may_be_last_total(*suspect), doubts_last ? last : not_found);
    }
  }

 private:
  [[nodiscard]] double weight(EntityIndex row) const {
    return weights_.empty() ? NAN : weights_[row];
  }
  [[nodiscard]] bool has_children(EntityIndex row) const {
    return !has_children_.empty() && has_children_[row] != 0;
  }
  [[nodiscard]] bool has_listed_parent(EntityIndex row) const {
    const EntityIndex parent = draft_.link_parents[row];
    return parent != no_parent && parent < listed_count_;
  }
  /// Tells whether the parent is empty, or a stray number: a spreadsheet may sum that column too.
  [[nodiscard]] bool lacks_parent(EntityIndex row) const {
    return draft_.link_parents[row] == no_parent ||
           (!has_listed_parent(row) && looks_like_number(rows_.parent_cell(row)));
  }

  /// Tells whether the file has real names that start with #, as in #12 or chat channels.
  [[nodiscard]] bool is_hash_in_names(EntityIndex row, std::string_view cell) const {
    const bool is_number = parse_whole_number(cell.substr(1)) &&
                           !parse_whole_number(rows_.table.sample().back().cell(0)) &&
                           !parse_whole_number(rows_.table.sample()[1].cell(0));
    return is_number || (rows_.id_column == 0 && rows_.parent_cell(row).starts_with('#'));
  }

  // The calls below are collective.

  /// Prepares has_children() if any rank needs it, and returns whether one does.
  bool find_children_if(bool is_needed) {
    is_needed = peers_.any(is_needed);
    if (is_needed && !std::exchange(knows_children_, true)) {
      const std::vector<std::int32_t> counts = count_children(blocks_, draft_.link_parents);
      has_children_ =
          owners_.by_row([&](EntityIndex own) { return counts[own] > 0 ? '\1' : '\0'; });
    }
    return is_needed;
  }

  void find_weights() {
    if (rows_.weight_column) {
      weights_ = owners_.by_row([this](EntityIndex own) { return draft_.weights[own]; });
    }
    for (const double each : draft_.weights) {
      total_ += each > 0 ? each : 0;
      terms_ += each > 0 ? 1 : 0;
    }
    const std::vector<double> totals = peers_.all(total_);
    total_ = std::accumulate(totals.begin(), totals.end(), 0.0);
    terms_ = peers_.sum(terms_);
  }

  /// Describes the row of the lowest rank that passes one, and not not_found.
  [[nodiscard]] std::optional<Suspect> first_of(EntityIndex row, bool is_named_sum = false) const {
    std::optional<Suspect> own;
    if (row != not_found) {
      own = {
          .row = rows_.firsts[peers_.rank()] + row,
          .line = rows_.lines.line(row),
          .entity = draft_.link_children[row],
          .weight = weight(row),
          .lacks_parent = lacks_parent(row),
          .is_named_sum = is_named_sum,
          .is_used = has_children(row) || (rows_.command_column && !rows_.commands[row].empty())};
    }
    return peers_.first(own);
  }

  /// Returns how many other weights are above 0 if the row weighs their sum, and otherwise 0.
  [[nodiscard]] std::int64_t terms_of_total(const Suspect& suspect) const {
    return is_about(suspect.weight, total_ - suspect.weight) ? terms_ - 1 : 0;
  }

  /// Tells whether the row's weight is the sum of two or more rows directly above it.
  [[nodiscard]] bool sums_rows_above(const Suspect& suspect) const {
    const std::int64_t row = suspect.row - rows_.firsts[peers_.rank()];
    const auto add_upwards = [&](double sum, bool stops_at_match) {
      for (std::int64_t above = std::min<std::int64_t>(row, rows_.size()) - 1;
           above >= 0 && sum <= suspect.weight; --above) {
        sum += weights_[above] > 0 ? weights_[above] : 0;
        if (stops_at_match && above < row - 1 && is_about(suspect.weight, sum)) {
          return std::pair(sum, true);
        }
      }
      return std::pair(sum, false);
    };
    const std::vector<double> sums = peers_.all(add_upwards(0, false).first);
    const double below = std::accumulate(sums.begin() + peers_.rank() + 1, sums.end(), 0.0);
    return peers_.any(add_upwards(below, true).second);
  }

  [[nodiscard]] bool may_be_labelled_total(const Suspect& suspect) const {
    if (std::isnan(suspect.weight)) {
      return suspect.lacks_parent && suspect.row > 1 && suspect.row == rows_.firsts.back() - 1;
    }
    // A row named "sum" that has a parent is more likely a task than a total.
    return (suspect.lacks_parent || !suspect.is_named_sum) &&
           (sums_rows_above(suspect) || terms_of_total(suspect) > 1);
  }

  /// Tells whether the last row may be a total, judging by its weight since its label may be in any
  /// language. Among a few entities with no links, one may equal the sum by chance.
  [[nodiscard]] bool may_be_last_total(const Suspect& suspect) const {
    const std::int64_t terms = terms_of_total(suspect);
    return terms > 4 ||
           (terms > 1 && peers_.sum(rows_.parent_cells.size() - (rows_.continues_run ? 1 : 0)) > 1);
  }

  void refuse_total_if(bool has_sum, EntityIndex row) {
    if (find_children_if(has_sum) && !first_of(row)->is_used) {
      refuse(first_of(row), "an entity, or a row of totals", "remove a row of totals");
    }
  }

  void refuse(const std::optional<Suspect>& suspect, std::string_view readings,
              std::string_view advice) const {
    if (suspect) {
      refuse_line(rows_.table.file_name(), suspect->line,
                  fmt::format("{} may be {}; {}, or give --literal to take every row as written",
                              in_quotes(blocks_.name(suspect->entity)), readings, advice));
    }
  }

  const HierarchyRows& rows_;
  const Peers& peers_;
  const HierarchyDraft& draft_;
  const RowOwners& owners_;
  EntityBlocks blocks_;
  EntityIndex listed_count_;
  /// For each row, whether its entity has children and what it weighs. Both are found on demand.
  std::vector<char> has_children_;
  std::vector<double> weights_;
  bool knows_children_ = false;
  /// The sum and the count of all weights above 0.
  double total_ = 0;
  std::int64_t terms_ = 0;
};

}  // namespace

bool is_about(double total, double sum) {
  return sum > 0 && std::abs(total - sum) <= 0.005 * sum;
}

void refuse_doubtful_rows(const HierarchyRows& rows, const LinkedRows& linked,
                          const HierarchyDraft& draft, const RowOwners& owners) {
  RowDoubts doubts(rows, linked, draft, owners);
  doubts.refuse_comments();
  doubts.refuse_short_rows();
  doubts.refuse_totals();
}

}  // namespace kinplace::detail
