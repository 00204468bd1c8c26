#pragma once

#include <filesystem>

#include <kinplace/partition/files.hpp>

#include "common/hardware/table.hpp"
#include "reduce/planned_share.hpp"

namespace kinplace::app {

/// The matrices W that one rank needs: a single one, or one for each family of its share.
struct Matrices {
  Table elements;
  Index rows = 0;
  Index cols = 0;
  bool is_per_family = false;

  /// Each W transposed, since rows are multiplied as x * W^T.
  [[nodiscard]] Factors factors() const;
};

/// Collective. Loads W from a .npy file or a CSV of bare numbers, for rows of `width` values.
/// Where the file and `value_names` both name their columns, they are matched by name.
[[nodiscard]] Matrices load_matrices(const PlannedShare& share, const std::filesystem::path& path,
                                     Index width, const std::vector<std::string>& value_names,
                                     const ReadOptions& options);

}  // namespace kinplace::app
