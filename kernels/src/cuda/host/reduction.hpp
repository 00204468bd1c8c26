#pragma once

#include "cuda/host/workspace.hpp"
#include "kernels/backend.hpp"

namespace kinplace::detail::cuda {

/// Implements Backend::reduce.
[[nodiscard]] Unrounded reduce_on(Workspace& workspace, const SegmentRows& rows, Op op,
                                  const Targets& targets);

/// Implements Backend::fold.
template <class T>
void fold_on(Workspace& workspace, const Fold<T>& fold);

/// Implements Backend::finish_sums for sums in device memory.
template <class T>
void finish_on(Workspace& workspace, const Sums<T>& sums);

}  // namespace kinplace::detail::cuda
