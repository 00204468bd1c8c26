#pragma once

#include "cuda/host/workspace.hpp"
#include "kernels/backend.hpp"

namespace kinplace::detail::cuda {

/// Backend::reduce.
[[nodiscard]] Unrounded reduce_on(Workspace& workspace, const SegmentRows& rows, Op op,
                                  const Targets& targets);

/// Backend::fold.
template <class T>
void fold_on(Workspace& workspace, const Fold<T>& fold);

/// Backend::finish_sums, for sums that lie on the card.
template <class T>
void finish_on(Workspace& workspace, const Sums<T>& sums);

}  // namespace kinplace::detail::cuda
