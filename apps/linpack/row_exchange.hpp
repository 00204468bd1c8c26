#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// Applies a panel's row swaps to other columns, all at once. The pivot rows "rise" into the step's
/// rows, and the step's rows that are not pivots "sink" into the places that those left.
class RowExchange {
 public:
  explicit RowExchange(Part& part);

  void plan(Step step, std::span<const std::int32_t> pivots);

  /// Collective over the process column. `columns` has all of the rank's rows. Every rank gets the
  /// pivot rows in `upper`, and the step's own rows are left for the caller to overwrite.
  void apply(MatrixView<double> columns, MatrixView<double> upper);

 private:
  /// Rows that move into or out of the step, grouped by the rank that owns their other position.
  struct Moves {
    /// Each moving row's position within the step, from 0.
    std::vector<std::int32_t> inside;
    /// The local index of the other position, for the rows where this rank owns it.
    std::vector<std::int32_t> own;
    /// The size and start of each rank's group in `inside`.
    std::vector<int> counts;
    std::vector<int> starts;
  };

  /// Groups the moves by rank. `others` has each step row's other global position, or -1.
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
