#pragma once

#include <span>
#include <vector>

#include "distribution/share.hpp"
#include "kernels/sparse_rows.hpp"

namespace kinplace::detail {

/// The structure of a rank's sparse matrix, in the order of computing. The inner rows, which need
/// no ghost, come before the border rows. Nearby rows of equal length form a band.
struct BandedRows {
  BandedRows() = default;
  explicit BandedRows(const Share& share);

  [[nodiscard]] std::span<const SparseBand> inner() const {
    return std::span(bands).first(inner_count);
  }
  [[nodiscard]] std::span<const SparseBand> border() const {
    return std::span(bands).subspan(inner_count);
  }

  std::vector<SparseBand> bands;
  Index inner_count = 0;
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> first_links;  ///< The position of each row's first neighbour link.
  /// The row of x for each entry. Border rows refer to a buffer, in which the rows `border_inputs`
  /// of x are followed by the ghosts' rows.
  std::vector<std::int32_t> columns;
  std::vector<std::int32_t> border_inputs;

 private:
  void append(const Lists<std::int32_t>& neighbours, std::span<std::int32_t> some_rows);
};

}  // namespace kinplace::detail
