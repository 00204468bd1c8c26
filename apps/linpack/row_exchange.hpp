#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// Applies a panel's pivots to other columns. Its exchanges come to this: the pivots' rows rise
/// into the step's rows, and those of the step's that are no pivots sink into the gaps.
class RowExchange {
 public:
  explicit RowExchange(Part& part);

  void plan(Step step, std::span<const std::int32_t> pivots);

  /// Collective over the grid's column. `columns` has all of the rank's rows. Every rank gets the
  /// rising rows in `upper`, and the step's own rows are left for the caller to overwrite.
  void apply(MatrixView<double> columns, MatrixView<double> upper);

 private:
  /// Rows that move, sorted by the rank that holds their place outside the step.
  struct Moves {
    /// Of all: their place in the step, from 0.
    std::vector<std::int32_t> inside;
    /// Of this rank's: the local number of the other place.
    std::vector<std::int32_t> own;
    /// By rank.
    std::vector<int> counts;
    std::vector<int> starts;
  };

  /// `others` has the other place for each of the step's rows, or -1.
  [[nodiscard]] Moves sorted_moves(std::span<const Index> others) const;
  void pack(MatrixView<double> columns);
  void trade(Index width);
  void unpack(MatrixView<double> columns, MatrixView<double> upper);
  [[nodiscard]] MatrixView<double> step_rows(MatrixView<double> columns) const;

  Part& part_;
  StagingBuffer rising_parcel_;
  StagingBuffer sinking_parcel_;
  Step step_;
  Moves rising_;
  Moves sinking_;
};

}  // namespace kinplace::app::linpack
