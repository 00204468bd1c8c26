#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// Reads GraphML. A directed edge makes its source the parent of its target, and a node is the
/// parent of those nested in it. Other edges, and hyperedges, are families with no parent.
/// Throws InputError.
[[nodiscard]] Hierarchy read_graphml(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
