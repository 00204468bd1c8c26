#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "model/names.hpp"

namespace kinplace::detail {

/// The line of each row. It stores only the rows that do not follow on the next line.
class RowLines {
 public:
  /// Rows come in order.
  void add(std::int64_t row, std::int64_t line) {
    if (jumps_.empty() || jumps_.back().skipped != line - row) {
      jumps_.push_back({row, line - row});
    }
  }
  [[nodiscard]] std::int64_t line(std::int64_t row) const;

 private:
  struct Jump {
    std::int64_t row;
    std::int64_t skipped;
  };
  std::vector<Jump> jumps_;
};

/// The columns of a hierarchy CSV file, by row. Each row is valid on its own.
struct HierarchyRows {
  NameList ids;
  /// Siblings tend to follow each other, so a run of rows with one parent stores it once.
  NameList parents;
  std::vector<EntityIndex> parent_positions;  ///< In `parents`.
  /// NaN for an empty cell. Empty where the file has no such column.
  std::vector<double> weights;
  std::vector<double> family_weights;

  std::string file_name;
  RowLines lines;

  /// "file:line: ", which starts a message.
  [[nodiscard]] std::string locate(std::int64_t row) const;
};

/// Throws InputError.
[[nodiscard]] HierarchyRows read_hierarchy_rows(const std::filesystem::path& path,
                                                const ReadOptions& options);

}  // namespace kinplace::detail
