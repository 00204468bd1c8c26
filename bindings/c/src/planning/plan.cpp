#include <algorithm>
#include <cmath>

#include "planning/arguments.hpp"
#include "planning/status.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

namespace {

static_assert(KINPLACE_NEW_ENTITY == OldPlan::new_entity &&
              KINPLACE_LOST_NODE == OldPlan::lost_node);
static_assert(Objective{KINPLACE_TRAFFIC} == Objective::traffic);
static_assert(Effort{KINPLACE_FAST} == Effort::fast && Effort{KINPLACE_BEST} == Effort::best);

/// The arguments that all calls on plans share.
struct Problem {
  Problem(const kinplace_hierarchy* entities, const kinplace_machine* nodes, int32_t count,
          const int32_t* node_of)
      : hierarchy(checked(entities, "hierarchy").value),
        machine(checked(nodes, "machine").value),
        plan(checked(node_of, count, "plan")) {
    require_count(count, hierarchy.entity_count(), "plan");
  }

  [[nodiscard]] std::vector<NodeId> nodes() const { return {plan.begin(), plan.end()}; }

  const Hierarchy& hierarchy;
  const Machine& machine;
  std::span<const NodeId> plan;
};

kinplace_plan_options with_defaults(const kinplace_plan_options* options) {
  return completed(options, KINPLACE_PLAN_OPTIONS_INIT, "options");
}

PlanOptions plan_options(const kinplace_plan_options* options) {
  const auto given = with_defaults(options);
  require_range(given.objective, KINPLACE_SIBLINGS, KINPLACE_TRAFFIC, "objective");
  require_range(given.effort, KINPLACE_FAST, KINPLACE_BEST, "effort");
  require_range(given.threads, 0, INT32_MAX, "threads");
  return {.objective = static_cast<Objective>(given.objective),
          .imbalance = given.imbalance,
          .effort = static_cast<Effort>(given.effort),
          .seed = given.seed,
          .threads = static_cast<int>(given.threads),
          .min_load = given.min_load,
          .connected = given.connected != 0};
}

kinplace_score plain(const Score& score, const Balance& balance) {
  return {.size = sizeof(kinplace_score),
          .splits = score.splits.to_double(),
          .strays = score.strays.to_double(),
          .traffic = score.traffic.to_double(),
          .lower_bound = score.lower_bound ? score.lower_bound->to_double() : NAN,
          .max_load = balance.max_load.to_double(),
          .limit = balance.limit.to_double(),
          .balanced = score.balanced,
          .constraints_hold = score.broken_constraint.empty(),
          .min_load = balance.min_load.to_double(),
          .disconnected_nodes = score.disconnected_nodes.value_or(0)};
}

}  // namespace

kinplace_status kinplace_make_plan(const kinplace_hierarchy* hierarchy,
                                   const kinplace_machine* machine,
                                   const kinplace_plan_options* options, int32_t count,
                                   int32_t* plan) {
  return guarded([&] {
    const Problem given(hierarchy, machine, count, plan);
    const Plan made = make_plan(given.hierarchy, given.machine, plan_options(options));
    std::ranges::copy(made.node_of, plan);
  });
}

kinplace_status kinplace_replan(const kinplace_hierarchy* hierarchy,
                                const kinplace_machine* machine,
                                const kinplace_plan_options* options, int32_t count, int32_t* plan,
                                double* moved) {
  return guarded([&] {
    const Problem given(hierarchy, machine, count, plan);
    const OldPlan old{given.nodes()};
    const Plan made = replan(given.hierarchy, given.machine, old, plan_options(options),
                             with_defaults(options).max_moved);
    give(moved, count_moves(given.hierarchy, old, made).fraction);
    std::ranges::copy(made.node_of, plan);
  });
}

kinplace_status kinplace_score_plan(const kinplace_hierarchy* hierarchy,
                                    const kinplace_machine* machine,
                                    const kinplace_plan_options* options, int32_t count,
                                    const int32_t* plan, kinplace_score* score) {
  return kinplace_score_weight(hierarchy, machine, options, count, plan, 0, score);
}

kinplace_status kinplace_score_weight(const kinplace_hierarchy* hierarchy,
                                      const kinplace_machine* machine,
                                      const kinplace_plan_options* options, int32_t count,
                                      const int32_t* plan, int32_t which, kinplace_score* score) {
  return guarded([&] {
    const Problem given(hierarchy, machine, count, plan);
    require_range(which, 0, given.hierarchy.weight_count() - 1, "the weight, counted from 0,");
    const Score found =
        score_plan(given.hierarchy, given.machine, {given.nodes()}, plan_options(options));
    fill(score, plain(found, found.loads[which]), "score");
    if (!found.balanced) {
      warn(found.imbalance_cause);
    }
    if (!found.disconnection.empty()) {
      warn(found.disconnection);
    }
    if (!found.broken_constraint.empty()) {
      warn(found.broken_constraint);
    }
  });
}

kinplace_status kinplace_read_plan(const char* path, const kinplace_hierarchy* hierarchy,
                                   const kinplace_machine* machine, int32_t count, int32_t* plan) {
  return guarded([&] {
    const Problem given(hierarchy, machine, count, plan);
    const Plan read =
        read_plan(text(path, "path"), given.hierarchy, given.machine, hierarchy->reading);
    std::ranges::copy(read.node_of, plan);
  });
}

kinplace_status kinplace_read_old_plan(const char* path, const kinplace_hierarchy* hierarchy,
                                       const kinplace_machine* machine, int32_t count,
                                       int32_t* plan) {
  return guarded([&] {
    const Problem given(hierarchy, machine, count, plan);
    const OldPlan read =
        read_old_plan(text(path, "path"), given.hierarchy, given.machine, hierarchy->reading);
    std::ranges::copy(read.node_of, plan);
  });
}

kinplace_status kinplace_write_plan(const char* path, const kinplace_hierarchy* hierarchy,
                                    const kinplace_machine* machine, int32_t count,
                                    const int32_t* plan) {
  return guarded([&] {
    const Problem given(hierarchy, machine, count, plan);
    write_plan(text(path, "path"), given.hierarchy, given.machine, {given.nodes()});
  });
}
