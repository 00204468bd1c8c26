#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

// In both formats, vertices become entities named 1 to n, and every failure is an InputError.

/// Reads a METIS graph. Each edge becomes a family of two with no parent.
[[nodiscard]] Hierarchy read_metis_graph(InputFile file, const ReadOptions& options);

/// Reads an hMETIS hypergraph. Each net becomes a family with no parent.
[[nodiscard]] Hierarchy read_hmetis_hypergraph(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
