#pragma once

#include "reduce/matrices.hpp"
#include "reduce/reduce_files.hpp"
#include "reduce/values.hpp"

namespace kinplace::app {

/// Collective. Fills `result` with a row for each of this rank's parents. Every operation leaves
/// out the entities that have no value, for which it may overwrite `values`. Throws InputError
/// where a sum of whole numbers may have been rounded.
[[nodiscard]] ReduceReport reduce_values(PlannedShare& share, Over over, Op op,
                                         ReduceOptions options, Values& values,
                                         const Table& result);

}  // namespace kinplace::app
