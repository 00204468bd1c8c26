#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/input_file.hpp"

namespace kinplace::detail {

/// Reads an HTCondor DAG as jobs of weight 1, linked as its PARENT lines say. Throws InputError.
[[nodiscard]] Hierarchy read_dagman(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail
