#pragma once

#include "kernels/backend.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// Computes one sum or dot with a long accumulator, for when the fast estimate is too uncertain to
/// round. Throws OverflowError for an integer result that does not fit.
template <class T>
[[nodiscard]] T exact_sum(const Fold<T>& job, Index segment, Index col, const Workers& workers);

}  // namespace kinplace::detail
