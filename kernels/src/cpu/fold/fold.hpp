#pragma once

#include "cpu/fold/tallies.hpp"
#include "kernels/workers.hpp"

namespace kinplace::detail {

/// Implements Backend::fold on the CPU.
template <class T>
void fold_on(const Workers& workers, const TallyMakers& makers, const Fold<T>& job);

}  // namespace kinplace::detail
