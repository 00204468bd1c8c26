// States a rebalance as a planning problem. The ranks are the machine's nodes, and each rank's
// entities are its block of a hierarchy. A neighbour link is a family of two with no parent.
#pragma once

#include "balance/costs.hpp"
#include "runtime/block_data.hpp"

namespace kinplace::detail {

class RebalancingProblem {
 public:
  /// Collective. Throws InputError for a constraint that names no own entity or no rank.
  RebalancingProblem(const DistributionData& data, const Costs& costs,
                     const RebalanceOptions& options);

  /// Tells whether any rank has a hard constraint.
  [[nodiscard]] bool is_constrained() const { return is_constrained_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  /// Tells whether the entity costs nothing and has no constraint, so that it need never move.
  [[nodiscard]] bool stays(Index row) const { return !is_bound_[row] && costs_.is_idle(row); }
  /// Returns the own entities that only some ranks may hold.
  [[nodiscard]] std::vector<EntityIndex> confined_entities() const;

  /// Collective. Returns the blocks with no families. With `pins_idle`, the entities that stay are
  /// pinned to this rank.
  [[nodiscard]] BlockData entities(bool pins_idle) const;
  /// Collective. Returns the same with the families.
  [[nodiscard]] DistributedHierarchy hierarchy(bool pins_idle) const;

 private:
  const DistributionData& data_;
  const Costs& costs_;
  Machine machine_;
  /// The constraints of the own entities, by row, and whether each entity has any.
  ConstraintData constraints_;
  std::vector<bool> is_bound_;
  bool is_constrained_ = false;
};

}  // namespace kinplace::detail
