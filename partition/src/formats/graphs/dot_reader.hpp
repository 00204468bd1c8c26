#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// Reads a Graphviz graph. `a -> b` makes a the parent of b, and `a -- b` is a family with no
/// parent. Throws InputError.
[[nodiscard]] Hierarchy read_dot(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
