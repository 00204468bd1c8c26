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

/// Reads a hierarchy CSV file up to the draft of this rank's block. It is collective.
class CsvDraft {
 public:
  CsvDraft(SharedFile& file, const ReadOptions& options, Purpose purpose)
      : peers_(file.peers()),
        options_(options),
        parts_(file, options,
               purpose == Purpose::jobs ? job_table_layout()
                                        : TableLayout{{column::id, column::parent},
                                                      {},
                                                      "id,parent,weight (or say which to take with "
                                                      "--id-column and --parent-column, or "
                                                      "give --format edges for a graph)"}),
        rows_(read_hierarchy_rows(peers_, parts_, purpose)) {
    if (!options.literal) {
      respell_ids(*rows_);
    }
    linked_ = link_rows(*rows_, draft_);
    parts_.finish();
    add_values();
    std::exchange(rows_->parent_cells, {});  // frees the memory, which assigning would keep
  }

  [[nodiscard]] CommandTable whole() && {
    const std::size_t row_count = rows_->size();
    std::exchange(rows_->parent_cell_of_row, {});
    const auto locate_link = [&](std::size_t link) {
      return rows_->lines.locate(linked_.row_of(link, row_count));
    };
    return {assemble(std::move(draft_), locate_link), std::move(commands_), std::move(requests_)};
  }

  [[nodiscard]] HierarchyBlock block() && {
    return assemble_block(*rows_, linked_, std::move(draft_));
  }

 private:
  void add_values() {
    HierarchyRows& rows = *rows_;
    const EntityBlocks blocks{peers_, linked_.firsts, draft_.names.span()};
    const auto entities = std::span(draft_.link_children).first(rows.size());
    const RowOwners owners(blocks, entities, rows.lines);
    draft_.weights = merge_rows<double>(owners, std::move(rows.weights), NAN, "weight");
    if (!options_.literal) {
      refuse_doubtful_rows(rows, linked_, draft_, owners);
    }
    fill_blank_weights();
    add_further_weights(owners);
    draft_.family_weights =
        merge_rows<double>(owners, std::move(rows.family_weights), NAN, "family weight");
    std::ranges::replace_if(
        draft_.family_weights, [](double weight) { return is_blank(weight); }, 1.0);
    commands_ = merge_rows<std::string>(owners, std::move(rows.commands), "", "the command");
    add_requests(owners);
    rows.constraints->add_to(draft_.constraints, blocks, entities, rows.lines);
  }

  void add_requests(const RowOwners& owners) {
    const auto add = [&](RequestColumn& cells, auto set) {
      const std::vector<double> values =
          merge_rows<double>(owners, std::move(cells.values), NAN, cells.role.name);
      requests_.resize(std::max(requests_.size(), values.size()));
      for (std::size_t job = 0; job < values.size(); ++job) {
        set(requests_[job], is_blank(values[job]) ? 0 : values[job]);
      }
    };
    auto& [cpus, gpus, timeout] = rows_->requests;
    add(cpus, [](JobRequest& job, double count) { job.resources.cpus = static_cast<int>(count); });
    add(gpus, [](JobRequest& job, double count) { job.resources.gpus = static_cast<int>(count); });
    add(timeout, [](JobRequest& job, double seconds) { job.timeout = seconds; });
  }

  /// Merges one value per row into one per entity. Rows must agree, but empty cells are ignored.
  template <class Value>
  std::vector<Value> merge_rows(const RowOwners& owners, std::vector<Value> by_row,
                                const Value& blank, std::string_view kind) const {
    if (!peers_.any(!by_row.empty())) {
      return {};
    }
    by_row = owners.delivery.send(std::move(by_row));
    if (owners.size() == draft_.names.size() - draft_.implied_count) {
      by_row.resize(draft_.names.size(), blank);
      return by_row;
    }
    std::vector<Value> merged(draft_.names.size(), blank);
    for (EntityIndex row = 0; row < owners.size(); ++row) {
      const EntityIndex entity = owners.entity(row);
      if (is_blank(merged[entity])) {
        merged[entity] = by_row[row];
      } else if (!is_blank(by_row[row]) && by_row[row] != merged[entity]) {
        EntityIndex first = 0;
        while (owners.entity(first) != entity || is_blank(by_row[first])) {
          ++first;
        }
        owners.refuse_conflict(row, first, kind, abridged(fmt::format("{}", by_row[row])),
                               abridged(fmt::format("{}", by_row[first])));
      }
    }
    return merged;
  }

  [[nodiscard]] bool are_all_blank(const std::vector<double>& weights) const {
    return !peers_.any(!std::ranges::all_of(weights, [](double one) { return is_blank(one); }));
  }

  /// Gives every entity the weight 1 if the file has no weights. Otherwise a missing weight is 0.
  void fill_blank_weights() {
    if (are_all_blank(draft_.weights)) {
      if (rows_->weight_column && !options_.weight_column.empty()) {
        rows_->refuse_first(
            "the column of weights is empty; fill it, or give --weight-column none");
      }
      draft_.weights.assign(draft_.names.size(), 1);
      return;
    }
    for (EntityIndex entity = 0, count = draft_.names.size(); entity < count; ++entity) {
      if (is_blank(draft_.weights[entity])) {
        draft_.leave_out_weight(entity, 0);
      }
    }
  }

  /// Adds the weights after the first. The column `none` gives every entity 1, even with no row.
  void add_further_weights(const RowOwners& owners) {
    draft_.weight_name = options_.weight_column.empty() ? "weight" : options_.weight_column;
    for (std::size_t at = 0; at < rows_->further_weights.size(); ++at) {
      const std::string& name = options_.further_weight_columns[at];
      std::vector<double> weights =
          merge_rows<double>(owners, std::move(rows_->further_weights[at]), NAN, in_quotes(name));
      if (!rows_->further_weight_columns[at]) {
        std::ranges::fill(weights, 1);
      } else if (are_all_blank(weights)) {
        rows_->refuse_first(fmt::format(
            "the column {} is empty; fill it, or do not name it as a weight", in_quotes(name)));
      }
      add_weight_column(draft_.further_weights, name, std::move(weights), peers_);
    }
  }

  const Peers& peers_;
  const ReadOptions& options_;
  TableParts parts_;
  std::unique_ptr<HierarchyRows> rows_;
  HierarchyDraft draft_;
  LinkedRows linked_;
  std::vector<std::string> commands_;
  std::vector<JobRequest> requests_;
};

}  // namespace

TableLayout job_table_layout() {
  return {{column::id},
          {column::parent, column::command},
          "id,parent,command (or give --commands for a command on each line)"};
}

CommandTable read_commands_csv(InputFile file, const ReadOptions& options, bool are_jobs) {
  SharedFile own(std::move(file));
  return CsvDraft(own, options, are_jobs ? Purpose::jobs : Purpose::hierarchy).whole();
}

Hierarchy read_hierarchy_csv(InputFile file, const ReadOptions& options) {
  return read_commands_csv(std::move(file), options, false).hierarchy;
}

HierarchyBlock read_csv_block(SharedFile& file, const ReadOptions& options, bool with_quantities) {
  return CsvDraft(file, options, with_quantities ? Purpose::quantities : Purpose::hierarchy)
      .block();
}

}  // namespace kinplace::detail
