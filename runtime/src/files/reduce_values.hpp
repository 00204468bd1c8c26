#pragma once

#include <kinplace/commands/reduce_files.hpp>

#include "files/matrices.hpp"
#include "files/values.hpp"

namespace kinplace::detail {

/// Collective. Fills `result` with a row for each of this rank's parents. Every operation leaves
/// out the entities that have no value, for which it may overwrite `values`. Throws InputError
/// where a sum of whole numbers may have been rounded.
[[nodiscard]] ReduceReport reduce_values(Distribution& distribution, Over over, Op op,
                                         ReduceOptions options, Values& values,
                                         const Table& result);

}  // namespace kinplace::detail
