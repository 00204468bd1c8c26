#include "assembly/banded_rows.hpp"

#include <algorithm>

#include "distribution/row_set.hpp"

namespace kinplace::detail {

BandedRows::BandedRows(const Share& share) {
  const Lists<std::int32_t>& neighbours = share.neighbours;
  const auto count = static_cast<std::int32_t>(share.entity_count());
  require_rank_count(std::ssize(neighbours.items), "links");
  std::vector<std::int32_t> inner_rows;
  std::vector<std::int32_t> border_rows;
  for (std::int32_t row = 0; row < count; ++row) {
    const bool needs_ghost =
        std::ranges::any_of(neighbours[row], [&](std::int32_t other) { return other >= count; });
    (needs_ghost ? border_rows : inner_rows).push_back(row);
  }
  columns.reserve(neighbours.items.size());
  append(neighbours, inner_rows);
  inner_count = std::ssize(bands);
  const std::size_t inner_entries = columns.size();
  append(neighbours, border_rows);

  const std::span border_columns = std::span(columns).subspan(inner_entries);
  const RowSet inputs(count, [&](const auto& add) {
    for (const std::int32_t column : border_columns) {
      if (column < count) {
        add(column);
      }
    }
  });
  border_inputs = inputs.members();
  const auto first_ghost = static_cast<std::int32_t>(border_inputs.size());
  for (std::int32_t& column : border_columns) {
    column = column < count ? inputs.position(column) : first_ghost + column - count;
  }
}

void BandedRows::append(const Lists<std::int32_t>& neighbours, std::span<std::int32_t> some_rows) {
  // Rows are reordered only within a window, so that their parts of x and y stay in the cache.
  constexpr std::size_t window_rows = 512;
  const auto length_of = [&](std::int32_t row) { return static_cast<int>(neighbours[row].size()); };
  for (std::size_t first = 0; first < some_rows.size(); first += window_rows) {
    const std::span window =
        some_rows.subspan(first, std::min(window_rows, some_rows.size() - first));
    std::ranges::stable_sort(window, {}, length_of);
    for (const std::int32_t row : window) {
      if (row == window.front() || length_of(row) != bands.back().length) {
        bands.push_back({.first_row = static_cast<std::int32_t>(rows.size()),
                         .first_entry = static_cast<std::int32_t>(columns.size()),
                         .length = length_of(row)});
      }
      ++bands.back().row_count;
      rows.push_back(row);
      first_links.push_back(static_cast<std::int32_t>(neighbours.offsets[row]));
      std::ranges::copy(neighbours[row], std::back_inserter(columns));
    }
  }
}

}  // namespace kinplace::detail
