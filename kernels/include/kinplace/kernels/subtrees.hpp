// Reductions over the subtrees of a hierarchy in which an entity may have several parents. Each
// descendant counts once, however many paths lead to it. Here 0 has the children 1 and 2, which
// share the child 3, and only 2 and 3 have values:
//
//   std::vector<Index> offsets{0, 2, 3, 4, 4};
//   std::vector<std::int32_t> children{1, 2, 3, 3}, valued{2, 3}, tops{0, 1};
//   reduce_subtrees({offsets, children}, valued, row_major(x, 2, d), Op::sum, tops, out);
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include <kinplace/kernels/reduce.hpp>

namespace kinplace {

/// Combines with `op` the rows of the entity tops[i] and of its descendants into row i of `out`.
/// Segment e of `children` lists the children of entity e, and row r of `x` belongs to entities[r].
/// T is float, double or std::int64_t. It runs on one thread, on host memory. Throws ShapeError,
/// also for a cycle, OverflowError, or std::bad_alloc before it would outgrow the host's memory.
template <class T>
void reduce_subtrees(const Segments& children, std::span<const std::int32_t> entities,
                     std::type_identity_t<MatrixView<const T>> x, Op op,
                     std::span<const std::int32_t> tops, MatrixView<T> out);

}  // namespace kinplace
