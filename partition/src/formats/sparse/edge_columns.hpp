#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

/// Says which fields of an edge list's lines hold what.
struct EdgeColumns {
  /// The header's cells, or none if the first line is an edge.
  std::vector<std::string> header;
  /// The number of fields in the first line.
  std::size_t count = 0;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
};

/// Finds the columns from the first two lines and ReadOptions::weight_column. Throws InputError.
[[nodiscard]] EdgeColumns find_edge_columns(std::string_view text, std::string_view file_name,
                                            const ReadOptions& options);

}  // namespace kinplace::detail
