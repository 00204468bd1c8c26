#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "common/hardware/table.hpp"
#include "reduce/planned_share.hpp"

namespace kinplace::app {

struct Values {
  Table rows;  ///< One for each of this rank's entities.
  /// The rows of the entities that have no value. They hold zeros.
  std::vector<Index> missing;
  /// On rank 0, where the source names its columns.
  std::vector<std::string> names;
  /// On rank 0: for each column, whether the source holds it as whole numbers.
  std::vector<bool> whole_columns;
};

/// Collective. Loads each rank's rows from a CSV or .npy file, or without one from the weights.
[[nodiscard]] Values load_values(const PlannedShare& share,
                                 const std::optional<std::filesystem::path>& path,
                                 const ReadOptions& options);

}  // namespace kinplace::app
