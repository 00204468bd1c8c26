#include "reduce/values_csv.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/name_hash.hpp"

namespace kinplace::app {

ValuesCsv::ValuesCsv(const std::filesystem::path& path, const Hierarchy& hierarchy,
                     const ReadOptions& options)
    : path_(path),
      hierarchy_(hierarchy),
      table_(InputFile(path, options), options, {{column::id}, {column::parent}, "id,mass,charge"}),
      seen_(hierarchy.entity_count()) {
  const std::size_t id_column = require_id_column(table_);
  // The file may be the hierarchy itself. Its parents and labels are not values, even if numeric.
  const std::string parent_key = ColumnName(options.parent_column).key;
  const auto is_parent = [&](std::size_t column) {
    const ColumnName& name = table_.name_of(column);
    return (name.names(column::parent) && name.key != "dependencies") ||
           (name.key == parent_key && !parent_key.empty());
  };
  const std::vector<std::size_t> others = table_.unclaimed();
  hashes_.resize(std::ranges::any_of(others, is_parent) ? seen_.size() : 0);
  for (const std::size_t column : others) {
    if (is_parent(column) || (!hashes_.empty() && is_among(table_.name_of(column).key,
                                                           "pin together apart needs command"))) {
      continue;
    }
    if (table_.name_of(column).key == "dependencies" && !options.literal &&
        !table_.lacks_amounts(column)) {
      table_.refuse_if_filled(column, true,
                              "it may hold values or parents; give --literal to sum it, or name it "
                              "with --parent-column");
    } else if (table_.names()[column].empty() || table_.lacks_amounts(column)) {
      table_.refuse_if_filled(
          column, true,
          "it has no name, or holds words further up; name it, and put a number in every row");
    } else {
      columns_.push_back(column);
      table_.claim_numbers(column);
    }
  }
  if (columns_.empty()) {
    table_.fail(
        "there is no column beside id with numbers; add one for each value, as in id,mass,charge");
  }
  is_whole_.assign(columns_.size(), true);
  rows_.emplace(table_, id_column, hierarchy);
}

std::vector<std::string> ValuesCsv::names() const {
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(),
                         [this](std::size_t column) { return table_.names()[column]; });
  return names;
}

std::optional<EntityIndex> ValuesCsv::next(std::span<double> row) {
  while (rows_->next()) {
    rows_->require_entity("correct the id, or remove the row");
    const EntityIndex entity = rows_->entity();
    read_numbers(row);
    const std::uint64_t hash =
        hashes_.empty() ? 0
                        : NameHash()({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
    const bool is_same = !hashes_.empty() && std::exchange(hashes_[entity], hash) == hash;
    if (!seen_[entity]) {
      seen_[entity] = true;
      return entity;
    }
    if (!is_same) {
      table_.fail(
          fmt::format("{} has values a second time; keep one of its rows", in_quotes(rows_->id())));
    }
  }
  require_all_seen();
  return std::nullopt;
}

void ValuesCsv::read_numbers(std::span<double> row) {
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const std::string_view text = table_.field(columns_[at]);
    const std::optional<double> value = table_.number(columns_[at]);
    if (!value) {
      table_.fail(fmt::format("{} of {} is {}; every column but id must hold a number",
                              in_quotes(table_.names()[columns_[at]]), in_quotes(rows_->id()),
                              text.empty() ? "missing" : in_quotes(text)));
    }
    row[at] = *value;
    if (is_whole_[at] &&
        (*value != std::trunc(*value) || text.find_first_of("eEnN") != std::string_view::npos ||
         text.ends_with(".0"))) {
      is_whole_[at] = false;
    }
  }
}

void ValuesCsv::require_all_seen() const {
  const auto end = seen_.end() - hierarchy_.implied_count();
  if (const auto first = std::find(seen_.begin(), end, false); first != end) {
    throw InputError(
        fmt::format("{}: values are missing for {}{}; give every entity a row", path_.string(),
                    in_quotes(hierarchy_.name(static_cast<EntityIndex>(first - seen_.begin()))),
                    and_more(std::count(first, end, false))));
  }
}

}  // namespace kinplace::app
