// Plans across ranks with a tiny core, so that small inputs go through every level. The serial
// planner and the serial score are the oracles.
#include <gmock/gmock.h>

#include "files/blocks.hpp"
#include "planning/scoring.hpp"
#include "planning/task.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

enum class Form : std::uint8_t { bushy_tree, deep_tree, several_parents, grid, nets, loose };

constexpr std::array all_forms{Form::bushy_tree, Form::deep_tree, Form::several_parents,
                               Form::grid,       Form::nets,      Form::loose};
constexpr int grid_side = 60;

/// Returns a builder with weights from 1 to `heaviest`. The entities come in random order, but the
/// bushy tree lists all its parents first.
HierarchyBuilder draft_of(Form form, unsigned seed, unsigned heaviest = 1) {
  constexpr int count = grid_side * grid_side;
  std::mt19937 random(seed);
  std::vector<EntityIndex> at(count);
  std::iota(at.begin(), at.end(), 0);
  std::shuffle(at.begin(), form == Form::bushy_tree ? at.begin() : at.end(), random);
  HierarchyBuilder builder;
  for (int entity = 0; entity < count; ++entity) {
    builder.add_entity("e" + std::to_string(entity), 1 + static_cast<double>(random() % heaviest));
  }
  const auto earlier = [&](int i, int reach) { return at[i - 1 - random() % std::min(i, reach)]; };
  for (int i = 1; i < count && form != Form::loose; ++i) {
    if (form == Form::grid) {
      builder.add_family(std::array{at[i], at[i % grid_side > 0 ? i - 1 : i]});
      builder.add_family(std::array{at[i], at[i >= grid_side ? i - grid_side : i]});
    } else if (form == Form::nets) {
      builder.add_family(std::array{at[i], earlier(i, 9), earlier(i, 30)}, 1 + i % 3);
    } else {
      builder.add_link(at[i],
                       form == Form::bushy_tree ? at[random() % (1 + i / 5)] : earlier(i, 8));
    }
    if (form == Form::bushy_tree && heaviest > 1) {
      builder.set_family_weight(at[i], 1 + i % 4);
    }
    if (form == Form::several_parents && i % 2 == 0) {
      builder.add_link(at[i], earlier(i, 60));
    }
  }
  return builder;
}

/// Collective. Returns the plan of all blocks on every rank.
Plan whole_plan(const DistributedHierarchy& blocks, const Plan& own) {
  Plan all = detail::gather_plan(blocks, own);
  blocks.comm().broadcast_vector(all.node_of);
  return all;
}

std::vector<NodeId> own_nodes(const DistributedHierarchy& blocks, const std::vector<NodeId>& all) {
  return {all.begin() + blocks.first(),
          all.begin() + blocks.first() + blocks.block().entity_count()};
}

/// Collective.
Plan plan_with_tiny_core(const Hierarchy& whole, const Machine& machine, PlanOptions options = {},
                         const OldPlan* old = nullptr, double max_moved = 1) {
  const DistributedHierarchy blocks(MPI_COMM_WORLD, &whole);
  const OldPlan own{old == nullptr ? std::vector<NodeId>() : own_nodes(blocks, old->node_of)};
  options.threads = 1;
  return whole_plan(
      blocks, detail::plan_and_verify({blocks, machine, options, old == nullptr ? nullptr : &own,
                                       max_moved, std::nullopt, 450}));
}

/// Collective. Returns the cost of the serial plan, which only rank 0 makes.
double serial_cost(const Hierarchy& whole, const Machine& machine, PlanOptions options) {
  double cost = 0;
  options.threads = 1;
  collectively(MPI_COMM_WORLD, [&] {
    if (world_rank() == 0) {
      const Score score = score_plan(whole, machine, make_plan(whole, machine, options), options);
      cost = (options.objective == Objective::traffic ? score.traffic : score.splits).to_double();
    }
  });
  MPI_Bcast(&cost, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return cost;
}

Machine unequal_machine() {
  return Machine({{.name = "a", .speed = 2, .memory = 9000, .host = "h1", .tags = {"disk"}},
                  {.name = "b", .memory = 2500, .host = "h1"},
                  {.name = "c", .speed = 1.5, .memory = 9000, .host = "h2", .tags = {"disk"}},
                  {.name = "d", .memory = 9000, .host = "h3"}});
}

Hierarchy constrained(Form form, unsigned seed) {
  HierarchyBuilder builder = draft_of(form, seed, 3);
  for (int entity = 0; entity < grid_side * grid_side; ++entity) {
    Constraints own{.memory = 1 + entity % 9};
    if (entity % 50 == 0) {
      own.pin = entity % 100 == 0 ? "b" : "h1";
    } else if (entity % 7 == 1) {
      own.needs = {"disk"};
    } else if (entity > 3500) {
      own.apart = {"copies" + std::to_string(entity % 50)};
    }
    if (entity % 10 == 3 && entity < 3000) {
      own.together = {"team" + std::to_string(entity % 1000)};
    }
    builder.constrain(entity, own);
  }
  return builder.build();
}

TEST(PlanningAcrossRanks, ComesCloseToTheSerialPlanner) {
  const Machine machine = Machine::uniform(3);
  for (const Form form : all_forms) {
    const Hierarchy whole = draft_of(form, 1).build();
    for (const Objective objective : {Objective::siblings, Objective::traffic}) {
      const PlanOptions options{.objective = objective};
      const Score score =
          score_plan(whole, machine, plan_with_tiny_core(whole, machine, options), options);
      const Decimal cost = objective == Objective::traffic ? score.traffic : score.splits;
      EXPECT_TRUE(score.balanced) << static_cast<int>(form);
      EXPECT_LE(cost.to_double(), 1.2 * serial_cost(whole, machine, options) +
                                      (objective == Objective::traffic ? 2 : 0))
          << static_cast<int>(form);
    }
  }
}

TEST(PlanningAcrossRanks, MeetsLimitsThatAreFinerThanItsClusters) {
  for (const Form form : all_forms) {
    const Hierarchy whole = draft_of(form, 2).build();
    const Machine machine = Machine::uniform(form == Form::grid ? 40 : 5);
    const PlanOptions options{.imbalance = form == Form::nets ? 0.5 : 0,
                              .effort = Effort::fast,
                              .min_load = form == Form::nets ? 0.99 : 0};
    const Score score =
        score_plan(whole, machine, plan_with_tiny_core(whole, machine, options), options);
    EXPECT_TRUE(score.balanced) << static_cast<int>(form) << ": " << score.imbalance_cause;
  }
}

TEST(PlanningAcrossRanks, LeavesNoNodeEmptyWhereFewEntitiesWeighAnything) {
  for (const int heavy : {0, 3}) {
    HierarchyBuilder builder;
    for (int entity = 0; entity < 3600; ++entity) {
      builder.add_entity(std::to_string(entity), entity < heavy ? 1000 : 0);
      builder.add_link(entity, heavy == 0 ? 0 : entity);  // a star, or no families
    }
    const Hierarchy whole = builder.build();
    const Machine machine = Machine::uniform(24);
    EXPECT_EQ(score_plan(whole, machine, plan_with_tiny_core(whole, machine)).empty_nodes, 0);
  }
}

TEST(PlanningAcrossRanks, BalancesSeveralWeightsOnUnequalNodes) {
  for (const Form form : {Form::bushy_tree, Form::grid}) {
    HierarchyBuilder builder = draft_of(form, 3, 5);
    std::vector<double> second(std::size_t{grid_side} * grid_side);
    std::fill_n(second.begin(), second.size() / 4, 2.5);
    builder.add_weights(second);
    const Hierarchy whole = builder.build();
    const Score score =
        score_plan(whole, unequal_machine(), plan_with_tiny_core(whole, unequal_machine()));
    EXPECT_TRUE(score.balanced) << score.imbalance_cause;
  }
}

TEST(PlanningAcrossRanks, KeepsEveryKindOfConstraint) {
  for (const Form form : {Form::several_parents, Form::grid}) {
    const Hierarchy whole = constrained(form, 4);
    const Score score =
        score_plan(whole, unequal_machine(),
                   plan_with_tiny_core(whole, unequal_machine(), {.effort = Effort::fast}));
    EXPECT_EQ(score.broken_constraint, "");
    EXPECT_TRUE(score.balanced) << score.imbalance_cause;
  }
}

TEST(PlanningAcrossRanks, NamesTheEntitiesOfAConflictAndProvesIt) {
  HierarchyBuilder builder = draft_of(Form::deep_tree, 5);
  builder.constrain(7, {.pin = "0", .together = {"pair"}});
  builder.constrain(3000, {.pin = "1", .together = {"pair"}});
  const Hierarchy whole = builder.build();
  EXPECT_THAT([&] { (void)plan_with_tiny_core(whole, Machine::uniform(2)); },
              testing::Throws<ConflictError>(testing::AllOf(
                  testing::Property(&ConflictError::proved, true),
                  testing::Property(&ConflictError::what, testing::HasSubstr("e3000")))));
}

TEST(PlanningAcrossRanks, ReplansWithinTheCapOnMoves) {
  const Hierarchy whole = draft_of(Form::grid, 6).build();
  const OldPlan old{
      plan_with_tiny_core(whole, Machine::uniform(4), {.effort = Effort::fast}).node_of};
  EXPECT_EQ(plan_with_tiny_core(whole, Machine::uniform(4), {}, &old).node_of, old.node_of);
  for (const double cap : {0.1, 0.25}) {  // a fifth node needs nearly a fifth of the weight
    const Plan plan = plan_with_tiny_core(whole, Machine::uniform(5), {}, &old, cap);
    EXPECT_LE(count_moves(whole, old, plan).fraction, cap);
    EXPECT_EQ(score_plan(whole, Machine::uniform(5), plan).balanced, cap > 0.2);
  }
}

TEST(PlanningAcrossRanks, SplitsAHugeFamilyNoMoreThanItMust) {
  constexpr int count = 150'000;  // too many to be planned on rank 0
  std::optional<Hierarchy> whole;
  if (world_rank() == 0) {
    HierarchyBuilder builder;
    for (int entity = 0; entity < count; ++entity) {
      builder.add_link(builder.add_entity(std::to_string(entity)), 0);
    }
    whole = builder.build();
  }
  const DistributedHierarchy blocks(MPI_COMM_WORLD, whole ? &*whole : nullptr);
  const Machine machine = Machine::uniform(6);
  const Score score = score_plan(blocks, machine, make_plan(blocks, machine));
  EXPECT_EQ(score.splits.digits, 5);
  EXPECT_TRUE(score.optimal);
  EXPECT_EQ(score.limit.digits, count / 6 * 103 / 100);
}

TEST(PlanningAcrossRanks, GivesASmallHierarchyItsSerialPlan) {
  const Hierarchy whole = draft_of(Form::deep_tree, 7).build();
  const DistributedHierarchy blocks(MPI_COMM_WORLD, &whole);
  const Machine machine = Machine::uniform(9);
  EXPECT_EQ(whole_plan(blocks, make_plan(blocks, machine)).node_of,
            make_plan(whole, machine).node_of);
  EXPECT_THROW((void)make_plan(blocks, machine, {.imbalance = is_last_rank() ? -1 : 0.03}),
               InputError);
  EXPECT_THROW((void)score_plan(blocks, machine, {{9}}), InputError);
}

/// Collective.
Score score_in_blocks(const Hierarchy& whole, const Machine& machine, const Plan& plan,
                      const PlanOptions& options = {}) {
  const DistributedHierarchy blocks(MPI_COMM_WORLD, &whole);
  return detail::score_across_ranks(blocks.data(), machine, {own_nodes(blocks, plan.node_of)},
                                    options);
}

TEST(ScoringAcrossRanks, AgreesWithTheSerialScoreOnRandomPlans) {
  const auto figures = [](const Score& of) {
    return std::tuple(of.splits.digits, of.strays.digits, of.host_splits.value().digits,
                      of.host_traffic.value().digits, of.max_load.digits, of.limit.digits,
                      of.min_load.digits, of.empty_nodes, of.balanced, of.imbalance_cause);
  };
  std::mt19937 random(1);
  for (const Form form : all_forms) {
    const Hierarchy whole = draft_of(form, 8, 4).build();
    Plan plan{std::vector<NodeId>(whole.entity_count())};
    std::ranges::generate(plan.node_of, [&] { return random() % (form == Form::grid ? 3 : 4); });
    const PlanOptions options{.objective = Objective::traffic,
                              .imbalance = form == Form::nets ? 0.03 : 0.6};
    const Score score = score_in_blocks(whole, unequal_machine(), plan, options);
    const Score serial = score_plan(whole, unequal_machine(), plan, options);
    EXPECT_EQ(figures(score), figures(serial));
    EXPECT_LE(score.lower_bound.value_or(Decimal{}).digits,
              serial.lower_bound.value_or(Decimal{}).digits);
  }
}

TEST(ScoringAcrossRanks, FindsWhatOneMoveBreaks) {
  const Hierarchy whole = constrained(Form::loose, 9);
  const Plan valid = make_plan(whole, unequal_machine(), {.effort = Effort::fast, .threads = 1});
  int broken = 0;
  for (const EntityIndex entity : {0, 1, 2, 3, 50, 2013, 3501, 3599}) {
    for (const NodeId node : {1, 2}) {
      Plan plan = valid;
      plan.node_of[entity] = node;
      const bool is_broken = !score_plan(whole, unequal_machine(), plan).broken_constraint.empty();
      EXPECT_EQ(!score_in_blocks(whole, unequal_machine(), plan).broken_constraint.empty(),
                is_broken)
          << entity;
      broken += is_broken ? 1 : 0;
    }
  }
  EXPECT_GT(broken, 4);
}

}  // namespace
}  // namespace kinplace::test
