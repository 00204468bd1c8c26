// Plans and scores a hierarchy on all ranks, so that no rank holds or searches the whole of it.
//
//   DistributedHierarchy hierarchy = read_hierarchy(comm, "cells.csv");
//   Machine machine = Machine::uniform(1024);  // any number of nodes, whatever the ranks
//   Plan plan = make_plan(hierarchy, machine);
//   Score score = score_plan(hierarchy, machine, plan);
//
// The calls are collective, and all ranks pass the same machine and options. They mean what their
// serial forms mean, but a Plan or OldPlan holds the nodes of this rank's block only. With 0
// threads, the ranks of a host share its cores.
#pragma once

#include <kinplace/partition/replan.hpp>
#include <kinplace/runtime/distributed_hierarchy.hpp>

namespace kinplace {

/// The same arguments on the same number of ranks give the same plan. A small hierarchy, or one
/// whose nodes must be `connected`, is planned on rank 0 and gets the serial plan.
[[nodiscard]] Plan make_plan(const DistributedHierarchy& hierarchy, const Machine& machine,
                             const PlanOptions& options = {});

[[nodiscard]] Plan replan(const DistributedHierarchy& hierarchy, const Machine& machine,
                          const OldPlan& old, const PlanOptions& options = {},
                          double max_moved = 1);

/// Returns the score on every rank. For a large hierarchy the lower bound counts only the families
/// that are too heavy for a node, and the pieces that the roots must be cut into.
[[nodiscard]] Score score_plan(const DistributedHierarchy& hierarchy, const Machine& machine,
                               const Plan& plan, const PlanOptions& options = {});

[[nodiscard]] Moves count_moves(const DistributedHierarchy& hierarchy, const OldPlan& old,
                                const Plan& plan);

}  // namespace kinplace
