// Reduces the subtrees of a forest whose values lie on a GPU. In the order of the pattern's walk a
// subtree is one range of the rank's own rows and one range of the totals that arrive from other
// ranks, so a few launches finish all subtrees at any depth.
#pragma once

#include "kernels/subtrees/card_table.hpp"
#include "operations/exact_rows.hpp"
#include "operations/subtree_job.hpp"
#include "operations/subtree_pattern.hpp"

namespace kinplace::detail {

class CardSubtrees {
 public:
  CardSubtrees(ResidentKernels& card, const SubtreePattern& pattern, Index parent_count);

  /// Adds the values of the fragments that have a parent to `totals`. Fragments with the same
  /// parent have the same ancestors, so one of them stands for all.
  void total_fragments(const SubtreeJob& job, ExactRows& totals) const;

  /// Writes each parent's result.
  void finish(const SubtreeJob& job, const ExactRows& inflow) const;

 private:
  /// For each parent, its subtree's positions in the walk and its rows of the inflow.
  struct Ranges {
    Ranges(std::span<const Visit> walk, Index parent_count);

    std::vector<std::int32_t> rows;
    std::vector<RowRange> own;
    std::vector<RowRange> inflow;
  };

  CardSubtrees(ResidentKernels& card, const SubtreePattern& pattern, const Ranges& ranges);

  ResidentKernels* card_;
  std::vector<std::int32_t> fragment_of_slot_;  ///< For each slot of SubtreePattern::to_parents.
  std::shared_ptr<const CardSegments> hanging_;
  CardArray<std::int32_t> walk_;
  CardRanges own_;
  CardRanges inflow_;
};

}  // namespace kinplace::detail
