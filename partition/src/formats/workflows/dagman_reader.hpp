#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/workflows/dag.hpp"

namespace kinplace::detail {

/// Takes the links out of `dag`, and with them the names of its files. Throws InputError.
[[nodiscard]] Hierarchy hierarchy_of(Dag& dag, const ReadOptions& options);

/// Reads an HTCondor DAG as jobs of weight 1, linked as its PARENT lines say. Throws InputError.
[[nodiscard]] Hierarchy read_dagman(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
