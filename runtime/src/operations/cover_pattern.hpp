// Reduces over subtrees where entities have several parents. find_covers gives each entity a
// position, and each parent the ranges of positions that hold its descendants. The positions are
// divided evenly among the ranks, and each rank makes a RangeTable of the values at its own. A
// range then consists of a piece on the rank of each of its ends, and the totals of the ranks
// between. A rank asks for each distinct piece once. The values take three exchanges at any depth.
#pragma once

#include <vector>

#include "distribution/distribution_data.hpp"
#include "kernels/subtrees/card_table.hpp"
#include "kernels/subtrees/covers.hpp"
#include "operations/subtree_job.hpp"

namespace kinplace::detail {

class CoverPattern {
 public:
  /// Collective. Throws InputError if the ranges would outgrow a rank's memory.
  explicit CoverPattern(const DistributionData& data);

  /// Collective. Combines the values into a row of the result for each parent.
  void reduce(const SubtreeJob& job, ReduceReport& report) const;

  /// Returns the number of entities in each parent's subtree.
  [[nodiscard]] const std::vector<Index>& sizes() const { return sizes_; }

 private:
  template <class T>
  struct HostTables;
  struct CardTables;

  /// The lists of ranges below, on a GPU. `asked` ends with the range of all this rank's positions.
  struct KeptRanges {
    CardRanges asked;
    CardRanges own;
    CardRanges answers;
    CardRanges ranks;
  };

  /// Fills the three lists of ranges, and returns the distinct pieces that other ranks hold.
  std::vector<RowRange> split_covers(const Pattern& pattern, Covers& covers);
  template <class T>
  void reduce_as(MatrixView<const T> values, const SubtreeJob& job, ReduceReport& report) const;
  template <class Tables>
  void reduce_batch(Tables tables, const SubtreeJob& job, Index width) const;

  const Communicator& comm_;
  std::int32_t block_;  ///< The number of positions on each rank.
  Router to_positions_;
  RowList placed_rows_;  ///< The rows in the order in which they are sent to their positions.
  RowList arrival_at_;   ///< For each position here, which arrival fills it.
  Router to_pieces_;
  std::vector<RowRange> asked_;  ///< The pieces that other ranks want from this one.

  // Each parent's ranges among this rank's positions, the answers to its pieces, and the ranks.
  Lists<RowRange> own_ranges_;
  Lists<RowRange> answer_ranges_;
  Lists<RowRange> rank_ranges_;
  OnCard<KeptRanges> kept_;
  std::vector<Index> sizes_;
};

}  // namespace kinplace::detail
