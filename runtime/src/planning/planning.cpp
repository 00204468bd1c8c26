#include <array>
#include <numeric>
#include <stdexcept>
#include <type_traits>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/planning.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "files/blocks.hpp"
#include "kernels/backend.hpp"
#include "mpi/all_to_all.hpp"
#include "partition/parts/parcel.hpp"
#include "partition/plan_checks.hpp"
#include "planning/scoring.hpp"
#include "planning/task.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Tells whether rank 0 should do the work alone. A small hierarchy is hardly more than the core
/// that it would get anyway, and connectedness can be judged only on the whole.
bool is_for_root(const DistributedHierarchy& hierarchy, const PlanOptions& options) {
  return hierarchy.comm().size() == 1 || options.connected ||
         (hierarchy.entity_count() <= (1 << 17) && hierarchy.link_count() <= (1 << 20));
}

/// Collective. Throws on all ranks if they disagree on the arguments, or if `check_own` throws.
void require_same_call(std::string_view call, const DistributedHierarchy& hierarchy,
                       const Machine& machine, const PlanOptions& options,
                       const std::function<void()>& check_own) {
  require_agreement(hierarchy.comm().get(), call,
                    {{"the number of nodes", machine.node_count()},
                     {"the objective", options.objective},
                     {"the imbalance", options.imbalance},
                     {"the least load", options.min_load},
                     {"the effort", options.effort},
                     {"whether nodes are connected", options.connected}},
                    check_own);
}

/// Collective.
std::vector<NodeId> plan_on_root(const DistributedHierarchy& hierarchy, const Machine& machine,
                                 const PlanOptions& options, const OldPlan* old, double max_moved) {
  const std::optional<Hierarchy> whole = hierarchy.gather();
  const OldPlan all{old == nullptr ? std::vector<NodeId>()
                                   : gather_on_root(hierarchy.comm(), old->node_of)};
  return scatter_nodes(hierarchy, hierarchy.comm().together([&] {
    return !whole           ? std::vector<NodeId>()
           : old == nullptr ? make_plan(*whole, machine, options).node_of
                            : replan(*whole, machine, all, options, max_moved).node_of;
  }));
}

Plan plan_blocks(const DistributedHierarchy& hierarchy, const Machine& machine, PlanOptions options,
                 const OldPlan* old, double max_moved) {
  const Communicator& comm = hierarchy.comm();
  require_same_call(old == nullptr ? "make_plan" : "replan", hierarchy, machine, options, [&] {
    static_cast<void>(
        make_plan(Hierarchy(HierarchyData{}), machine, options));  // checks the options
    if (old != nullptr) {
      require_valid_old_plan(hierarchy.block(), machine, *old);
    }
  });
  if (is_for_root(hierarchy, options)) {
    return {plan_on_root(hierarchy, machine, options, old, max_moved), machine};
  }
  options.seed = comm.broadcast(options.seed);
  options.threads = rank_device(comm.get(), DeviceKind::cpu, options.threads).backend().threads();
  return plan_and_verify({hierarchy, machine, options, old, comm.broadcast(max_moved)});
}

/// Calls visit(member) for each member of a score, with the size of `loads` before its elements.
template <class Visit>
void for_each_member(Score& score, const Visit& visit) {
  const auto each = [&](auto&... members) { (visit(members), ...); };
  std::size_t count = score.loads.size();
  each(score.splits, score.strays, score.traffic, score.lower_bound, score.optimal, score.max_load,
       score.limit, score.empty_nodes, score.balanced, score.imbalance_cause, score.host_splits,
       score.host_traffic, score.broken_constraint, score.min_load, score.disconnected_nodes,
       score.disconnection, score.bound_is_loose, count);
  score.loads.resize(count);
  for (Balance& one : score.loads) {
    each(one.name, one.max_load, one.limit, one.min_load, one.overloaded_nodes,
         one.underloaded_nodes);
  }
}

/// Collective. Returns rank 0's score.
Score broadcast_score(const Communicator& comm, Score score) {
  Parcel parcel;
  comm.together([&] { for_each_member(score, [&](const auto& member) { parcel.put(member); }); });
  comm.broadcast_vector(parcel.bytes);
  comm.together(
      [&] { for_each_member(score, [&]<class T>(T& member) { member = parcel.take<T>(); }); });
  return score;
}

}  // namespace

Plan plan_and_verify(const PlanningTask& task) {
  Plan plan{.machine = task.machine};
  try {
    plan.node_of = plan_across_ranks(task);
  } catch (const ConflictError& conflict) {
    // Only a search over the entities themselves can find a way out, or prove that there is none.
    constexpr EntityId most_for_root = 1 << 24;
    if (task.hierarchy.entity_count() > most_for_root) {
      throw ConflictError(std::string("among clusters of entities, ") + conflict.what(), false);
    }
    plan.node_of =
        plan_on_root(task.hierarchy, task.machine, task.options, task.old, task.max_moved);
  }
  if (const std::string broken = find_broken_constraint(task.blocks, task.machine, plan);
      !broken.empty()) {
    throw std::logic_error("a fault in the planner broke a constraint: " + broken);
  }
  return plan;
}

}  // namespace detail

Plan make_plan(const DistributedHierarchy& hierarchy, const Machine& machine,
               const PlanOptions& options) {
  return detail::plan_blocks(hierarchy, machine, options, nullptr, 1);
}

Plan replan(const DistributedHierarchy& hierarchy, const Machine& machine, const OldPlan& old,
            const PlanOptions& options, double max_moved) {
  return detail::plan_blocks(hierarchy, machine, options, &old, max_moved);
}

Score score_plan(const DistributedHierarchy& hierarchy, const Machine& machine, const Plan& plan,
                 const PlanOptions& options) {
  const detail::Communicator& comm = hierarchy.comm();
  detail::require_same_call("score_plan", hierarchy, machine, options,
                            [&] { detail::require_valid_plan(hierarchy.block(), machine, plan); });
  if (comm.size() == 1) {
    return score_plan(hierarchy.block(), machine, plan, options);
  }
  if (!detail::is_for_root(hierarchy, options)) {
    return detail::broadcast_score(
        comm, detail::score_across_ranks(hierarchy.data(), machine, plan, options));
  }
  const std::optional<Hierarchy> whole = hierarchy.gather();
  const Plan all = detail::gather_plan(hierarchy, plan);
  return detail::broadcast_score(comm, comm.together([&] {
    return whole ? score_plan(*whole, machine, all, options) : Score{};
  }));
}

Moves count_moves(const DistributedHierarchy& hierarchy, const OldPlan& old, const Plan& plan) {
  const std::vector<detail::Weight>& weights = hierarchy.block().data().weights;
  const Moves own =
      hierarchy.comm().together([&] { return count_moves(hierarchy.block(), old, plan); });
  std::array<std::int64_t, 3> sums{own.entities, own.weight.digits,
                                   std::reduce(weights.begin(), weights.end())};
  detail::combine_all(hierarchy.comm(), sums);
  const auto [entities, moved, total] = sums;
  return {static_cast<EntityIndex>(entities),
          {moved, own.weight.places},
          total == 0 ? 0 : static_cast<double>(moved) / static_cast<double>(total)};
}

}  // namespace kinplace
