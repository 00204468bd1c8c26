// The kernels of sweeps, assembly and the sparse product for fields that stay on a GPU. They queue
// their work as those of resident.hpp do, and all their operands are in device memory.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/list_operands.hpp"
#include "kernels/resident.hpp"

namespace kinplace::detail {

/// The lists of terms that make each result, in levels. No list may use a result of its own level.
struct TermLists {
  /// Ends the list whose sources were added last.
  void close_list(std::int32_t target) {
    targets.push_back(target);
    offsets.push_back(std::ssize(sources));
  }
  void close_level() { levels.push_back(std::ssize(targets)); }

  std::vector<Index> levels{0};  ///< The first list of each level, then the end.
  /// Each list's row of the results, or its number among the partial results of its level.
  std::vector<std::int32_t> targets;
  std::vector<Index> offsets{0};
  /// The source at each position: a row of the terms, or ~i for partial result i of the arrivals.
  std::vector<std::int32_t> sources;
  /// The link at each position, as in LinkSums. It may be empty if no link has a factor.
  std::vector<std::int32_t> links;
};

/// TermLists that are kept on a GPU. `op` is sum, min or max, and sums are exact.
class CardLists {
 public:
  CardLists() = default;
  CardLists(const CardLists&) = delete;
  CardLists& operator=(const CardLists&) = delete;
  virtual ~CardLists() = default;

  /// Writes the results of the levels [first, end), in turn. Integer sums must fit.
  virtual void round(Index first, Index end, Op op, const ListOperands& operands) const = 0;
  /// Returns whether all of a level's sums of integers fit. It writes nothing.
  [[nodiscard]] virtual bool sums_fit(Index level, const ListOperands& operands) const = 0;
  /// Returns a level's results unrounded, in the form that CardSegments::reduce gives them.
  [[nodiscard]] virtual Partials partials(Index level, Op op,
                                          const ListOperands& operands) const = 0;
};

class ListKernels {
 public:
  ListKernels() = default;
  ListKernels(const ListKernels&) = delete;
  ListKernels& operator=(const ListKernels&) = delete;
  virtual ~ListKernels() = default;

  [[nodiscard]] virtual std::shared_ptr<const CardLists> keep(const TermLists& lists) = 0;
  virtual void multiply(const SparseOperands& operands) = 0;
  virtual void update(const ElementOperands& operands) = 0;
};

}  // namespace kinplace::detail
