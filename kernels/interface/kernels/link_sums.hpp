// The arithmetic of a sweep along the links of a hierarchy. Each link turns the row at its source
// into a term: the row times the link's matrix, rounded as a reproducible GEMM, and then times the
// link's scalar. Each target's row is combined with its terms exactly, and rounded once.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "kernels/backend.hpp"

namespace kinplace::detail {

/// The link number of a source that is a partial result, whose terms are combined as they are.
inline constexpr std::int32_t no_link = -1;

/// A batch of targets, none of which is a source of another. All rows have contiguous elements.
struct LinkSums {
  /// This many sources beyond the last position are read to prefetch rows, so they must exist.
  static constexpr Index lookahead = 24;

  Op op = Op::sum;  ///< Either sum, min or max.
  MatrixView<double> rows{};
  /// Each target's row, or ~i to combine only its terms, unrounded, in partial i of `outgoing`.
  std::span<const std::int32_t> targets{};
  /// Target t has the positions from offsets[t] up to offsets[t + 1], which are at least one.
  std::span<const Index> offsets{};
  /// The source at each position: a row, or ~i for partial i of `incoming`.
  const std::int32_t* sources = nullptr;
  /// The number of the link at each position, or `no_link` for the last ones of a target.
  const std::int32_t* links = nullptr;

  std::optional<Factors> times{};           ///< Square and row-major, with no gaps.
  const std::int32_t* matrix_of = nullptr;  ///< Each link's matrix, or null if all use the first.
  const double* scalars = nullptr;          ///< Each link's scalar, or null.

  const Partials* incoming = nullptr;
  Partials* outgoing = nullptr;

  [[nodiscard]] const double* source_row(std::int32_t source) const {
    return source >= 0 ? &rows(source, 0)
                       : &incoming->short_forms()[~source * incoming->short_rows() * rows.cols()];
  }
};

/// Computes one column of one target with scalar code, for any values.
void sum_links_exactly(const LinkSums& job, Index target, Index col);

}  // namespace kinplace::detail
