#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kinplace::app {

/// A row of a file, and its place in a table.
struct RowPlace {
  std::int64_t row = 0;
  std::int64_t place = 0;
};

/// For a table whose row i is to be the file's rows[i]: the places, by ascending row of the file.
[[nodiscard]] std::vector<RowPlace> row_places(std::span<const std::int64_t> rows);

}  // namespace kinplace::app
