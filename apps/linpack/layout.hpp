// Which part of the system a rank holds, and how large its buffers are.
#pragma once

#include <algorithm>

#include "linpack/run_linpack.hpp"

namespace kinplace::app::linpack {

/// Bounds with which every message's count fits an int.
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

/// The rows, or the columns, dealt block by block to `count` places in turn.
struct Axis {
  Index block = 1;
  int count = 1;
  int own = 0;

  [[nodiscard]] int owner(Index global) const { return static_cast<int>(global / block % count); }
  [[nodiscard]] bool owns(Index global) const { return owner(global) == own; }

  /// How many of its own come before `global`. For one of its own, that is the local number.
  [[nodiscard]] Index before(Index global) const {
    const Index round = block * count;
    return global / round * block + std::clamp<Index>(global % round - own * block, 0, block);
  }

  [[nodiscard]] Index global(Index local) const {
    return (local / block * count + own) * block + local % block;
  }
};

/// The rows and columns from `first` up to `end` of the whole matrix, which one panel eliminates.
struct Step {
  Index first = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - first; }
};

/// An odd multiple of 16, so that neighbouring rows are aligned and share no set of a cache.
[[nodiscard]] inline Index padded(Index length) {
  return ((length + 15) / 16 | 1) * 16;
}

/// The right-hand side is column n of the matrix, so that the factorisation also eliminates in it.
struct Layout {
  /// `rank` is in the grid.
  Layout(const Problem& problem, int rank)
      : n(problem.sizes.n),
        block(std::min(problem.sizes.block, n)),
        rows{block, problem.sizes.p,
             problem.by_columns ? rank % problem.sizes.p : rank / problem.sizes.q},
        cols{block, problem.sizes.q,
             problem.by_columns ? rank / problem.sizes.p : rank % problem.sizes.q},
        slab(std::min(width(), problem.upper_limit / block)) {}

  /// Empty from n on.
  [[nodiscard]] Step step_from(Index first) const { return {first, std::min(first + block, n)}; }

  [[nodiscard]] Index height() const { return rows.before(n); }
  [[nodiscard]] Index width() const { return cols.before(n + 1); }

  // In elements.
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
