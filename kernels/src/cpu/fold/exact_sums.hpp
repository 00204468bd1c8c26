#pragma once

#include "kernels/backend.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// One result of a sum or dot from a long accumulator, for when its estimate cannot be rounded.
/// Throws OverflowError for an integer that does not fit.
template <class T>
[[nodiscard]] T exact_sum(const Fold<T>& job, Index segment, Index col, const Workers& workers);

}  // namespace kinplace::detail
