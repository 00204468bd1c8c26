// The 2D block-cyclic layout: which part of the system a rank holds, and its buffers' sizes.
#pragma once

#include <algorithm>

#include "linpack/run_linpack.hpp"

namespace kinplace::app::linpack {

/// The largest N and block size, chosen so that every message's count fits in an int.
inline constexpr Index largest_n = 2'000'000'000;
inline constexpr Index largest_block = 8192;

struct Problem {
  LinpackSizes sizes{};
  /// Whether ranks fill the grid column after column.
  bool by_columns = false;
  double threshold = 16;
  /// The most elements of U that one update works with.
  Index upper_limit = Index{1} << 25;
};

/// The block-cyclic distribution of rows or columns over `count` ranks, as seen from rank `own`.
struct Axis {
  Index block = 1;
  int count = 1;
  int own = 0;

  [[nodiscard]] int owner(Index global) const { return static_cast<int>(global / block % count); }
  [[nodiscard]] bool owns(Index global) const { return owner(global) == own; }

  /// Returns how many local indices precede `global`. If `global` is local, that is its index.
  [[nodiscard]] Index before(Index global) const {
    const Index round = block * count;
    return global / round * block + std::clamp<Index>(global % round - own * block, 0, block);
  }

  [[nodiscard]] Index global(Index local) const {
    return (local / block * count + own) * block + local % block;
  }
};

/// The global rows and columns [first, end) that one panel eliminates.
struct Step {
  Index first = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - first; }
};

/// Rounds up to an odd multiple of 16, so that adjacent rows are aligned but in other cache sets.
[[nodiscard]] inline Index padded(Index length) {
  return ((length + 15) / 16 | 1) * 16;
}

/// One rank's dimensions. The right-hand side is column n, so the factorisation updates it too.
struct Layout {
  /// `rank` must be in the grid.
  Layout(const Problem& problem, int rank)
      : n(problem.sizes.n),
        block(std::min(problem.sizes.block, n)),
        rows{block, problem.sizes.p,
             problem.by_columns ? rank % problem.sizes.p : rank / problem.sizes.q},
        cols{block, problem.sizes.q,
             problem.by_columns ? rank / problem.sizes.p : rank % problem.sizes.q},
        slab(std::min(width(), problem.upper_limit / block)) {}

  /// Returns the step that starts at `first`, which is empty from n on.
  [[nodiscard]] Step step_from(Index first) const { return {first, std::min(first + block, n)}; }

  [[nodiscard]] Index height() const { return rows.before(n); }
  [[nodiscard]] Index width() const { return cols.before(n + 1); }

  // The sizes of the buffers, in elements.
  [[nodiscard]] Index matrix_size() const { return height() * padded(width()); }
  [[nodiscard]] Index corner_size() const { return block * block; }
  [[nodiscard]] Index panel_size() const { return padded(height() + block) * block; }
  [[nodiscard]] Index upper_size() const { return block * padded(slab); }
  [[nodiscard]] Index parcel_size() const { return rows.count == 1 ? 0 : block * slab; }

  Index n;
  Index block;
  Axis rows;
  Axis cols;
  /// The most columns that are updated at once.
  Index slab;
};

}  // namespace kinplace::app::linpack
