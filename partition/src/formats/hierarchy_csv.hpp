#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/input_file.hpp"

namespace kinplace::detail {

/// Reads a file with a row for each link: id, parent and weights. Throws InputError.
[[nodiscard]] Hierarchy read_hierarchy_csv(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
