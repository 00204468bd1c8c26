// The part of reduce_to_parents that runs on the GPU that holds the values. A first step rounds the
// whole families, and makes the partial results for other ranks. A second combines the partials
// that arrive with the parents' own children, so nothing but the messages crosses the bus.
#pragma once

#include <vector>

#include "operations/reduction.hpp"

namespace kinplace::detail {

class CardParents {
 public:
  /// With `by_link` the terms have a row for each parent link, and otherwise for each entity.
  CardParents(ResidentKernels& card, const DistributionData& data, bool by_link);

  /// Returns the partial results of all routes but the rank's own.
  [[nodiscard]] Partials start(const Reduction& call, const ConstNumberField& terms) const;
  /// `arrivals` is what PartialsInTransit has received.
  void finish(const Reduction& call, const ConstNumberField& terms,
              const std::vector<double>& arrivals) const;

 private:
  std::shared_ptr<const CardSegments> first_;
  std::shared_ptr<const CardSegments> second_;
  CardArray<Index> child_counts_;  ///< One for each of Pattern::merged_rows.
};

/// Returns the rows of `arrivals`, which have `width` terms and an index, for each merged row.
[[nodiscard]] Lists<std::int32_t> arrivals_by_merge(const Pattern& pattern,
                                                    const std::vector<double>& arrivals,
                                                    Index width);

}  // namespace kinplace::detail
