#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <kinplace/runtime/roll_up.hpp>

#include "partition/parts/shared_file.hpp"

namespace kinplace::detail {

/// The rows of one rank's part of a CSV file of values. `values.row_of` is not filled yet, and
/// its other members describe only this part.
struct ParsedValues {
  Values values;
  /// The entity of each row, or -1 for a row that repeats another or is a total.
  std::vector<EntityIndex> entities;
};

/// Collective. Parses a file with an id and numbers for any entities, in any order. `block` holds
/// this rank's entities. Every failure is an InputError.
[[nodiscard]] ParsedValues parse_values(SharedFile& file, const Hierarchy& block,
                                        const ReadOptions& options, Over over);

}  // namespace kinplace::detail
