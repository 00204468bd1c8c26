#include <gmock/gmock.h>

#include "scattered.hpp"

namespace kinplace::test {
namespace {

/// Collective. Returns each entity's rank, or -1 if none has it. Several owners give a wrong sum.
std::vector<int> owners_in(const Scattered& all, const Distribution& cells) {
  std::vector<int> owners(all.count());
  for (const EntityId id : cells.entities()) {
    owners[all.position(id)] += world_rank() + 1;
  }
  MPI_Allreduce(MPI_IN_PLACE, owners.data(), all.count(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  std::ranges::for_each(owners, [](int& owner) { --owner; });
  return owners;
}

int traffic_of(const Scattered& all, const std::vector<int>& owners) {
  std::set<std::pair<int, int>> partials;
  for (int i = 0; i < all.count(); ++i) {
    for (const int parent : all.parents[i]) {
      if (owners[parent] != owners[i]) {
        partials.emplace(parent, owners[i]);
      }
    }
  }
  return static_cast<int>(partials.size());
}

/// Returns the slowest rank's time divided by the ideal time.
double slowdown(const std::vector<int>& owners, const std::vector<double>& work,
                const std::vector<double>& speeds) {
  std::vector<double> times(speeds.size());
  for (std::size_t i = 0; i < owners.size(); ++i) {
    times.at(owners[i]) += work[i] / speeds[owners[i]];
  }
  return std::ranges::max(times) * std::reduce(speeds.begin(), speeds.end()) /
         std::reduce(work.begin(), work.end());
}

std::vector<double> equal_speeds() {
  std::vector<double> speeds(world_size(), 1);
  return speeds;
}

/// Returns a row of up to four numbers for each id.
Ragged<EntityId> ragged_rows(std::span<const EntityId> ids) {
  Ragged<EntityId> rows;
  for (const EntityId id : ids) {
    rows.values.insert(rows.values.end(), static_cast<std::uint64_t>(id) % 5, id);
    rows.offsets.push_back(std::ssize(rows.values));
  }
  return rows;
}

void expect_fields_follow(const Migration& move, const std::vector<EntityId>& before,
                          const Distribution& cells) {
  EXPECT_THAT(move.migrate(before), testing::ElementsAreArray(cells.entities()));
  const Ragged<EntityId> rows = move.migrate(ragged_rows(before));
  EXPECT_EQ(rows.offsets, ragged_rows(cells.entities()).offsets);
  EXPECT_EQ(rows.values, ragged_rows(cells.entities()).values);
  std::vector<EntityId> spaced(2 * cells.row_count());
  move.migrate(before, strided(spaced, cells.row_count(), 1, 2, 1));
  for (Index row = 0; row < move.new_count(); ++row) {
    EXPECT_EQ(spaced[2 * row], cells.entities()[row]);
  }
}

TEST(Rebalance, EvensTheCostsAndTakesLinksAndFieldsAlong) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    Scattered all = Scattered(seed, 3000).link(seed, 1 + seed / 2, 3000, seed);
    std::ranges::fill(std::span(all.owners).first(seed == 0 ? 3000 : 1000), 0);
    std::vector<double> costs(all.count(), 1e-7);
    std::ranges::fill(std::span(costs).first(500), 5e-7);
    Distribution cells = all.distribute();
    const std::vector<EntityId> before = all.own_ids();
    const Migration move = cells.rebalance(all.pick(costs, before));

    const std::vector<int> owners = owners_in(all, cells);
    EXPECT_LE(slowdown(owners, costs, equal_speeds()), 1.0301);
    EXPECT_EQ(move.moved(), std::transform_reduce(owners.begin(), owners.end(), all.owners.begin(),
                                                  0, std::plus{}, std::not_equal_to{}));
    EXPECT_EQ(cells.neighbour_links(), all.links(all.neighbours, cells.entities()));
    all.owners = owners;
    EXPECT_THAT(cells.parents(), testing::ElementsAreArray(all.distribute().parents()));
    expect_fields_follow(move, before, cells);
  }
}

TEST(Rebalance, GathersAScatteredTreeAboutAsWellAsAFreshPlan) {
  const Scattered all = Scattered(1, 20'000).link(1, 1, 20'000);
  HierarchyBuilder builder;
  for (int i = 0; i < all.count(); ++i) {
    builder.add_entity(std::to_string(i));
    std::ranges::for_each(all.parents[i], [&](int parent) { builder.add_link(i, parent); });
  }
  const Plan fresh = make_plan(builder.build(), Machine::uniform(world_size()), {.threads = 1});
  Distribution cells = all.distribute();
  const std::vector<double> ones(cells.entities().size(), 1);
  EXPECT_EQ(cells.rebalance(ones, {.imbalance = 0.1}).moved(), 0);
  (void)cells.rebalance(ones, {.always = true});
  EXPECT_LE(traffic_of(all, owners_in(all, cells)),
            2 * traffic_of(all, fresh.node_of) + 2 * world_size());
}

TEST(Rebalance, CutsAScatteredGridAboutAsWellAsStraightStripsDo) {
  constexpr int side = 96;
  std::vector<EntityId> ids;
  std::vector<Link> links;
  for (int id = world_rank(); id < side * side; id += world_size()) {
    ids.push_back(id);
    for (const int next : {id % side > 0 ? id - 1 : -1, id - side}) {
      if (next >= 0) {
        links.push_back({id, next});
      }
    }
  }
  Distribution cells(MPI_COMM_WORLD, ids, {}, links);
  (void)cells.rebalance(std::vector<double>(ids.size(), 1), {.always = true});
  const std::set<EntityId> own(cells.entities().begin(), cells.entities().end());
  int cut = std::ranges::count_if(cells.neighbour_links(),
                                  [&](const Link& link) { return !own.contains(link.to); });
  MPI_Allreduce(MPI_IN_PLACE, &cut, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_LE(cut, 1.05 * (world_size() - 1) * side);
  EXPECT_LE(own.size(), 1.03 * side * side / world_size() + 1);
}

TEST(Rebalance, MovesNothingWhereTheGainIsLessThanTheMove) {
  Scattered all = Scattered(1, 1000).link(1, 1, 1000);
  std::ranges::fill(all.owners, 0);
  Distribution cells = all.distribute();
  const std::vector<double> costs(cells.entities().size(), 1);
  // Each move saves 1 per step. Rebuilding patterns costs a tenth of a move for every entity.
  const Migration none = cells.rebalance(costs, {.steps = 10, .move_cost = 9.5});
  EXPECT_EQ(none.moved(), 0);
  expect_fields_follow(none, all.own_ids(), cells);
  EXPECT_EQ(cells.rebalance(costs, {.steps = 10, .move_cost = 8}).moved() > 0, world_size() > 1);
}

TEST(Rebalance, FollowsTheRanksSpeeds) {
  const Scattered all = Scattered(1, 3000).link(1, 1, 3000);
  std::vector<double> speeds = equal_speeds();
  speeds.back() = 3;
  Distribution cells = all.distribute();
  const double speed = speeds[world_rank()];
  (void)cells.rebalance(std::vector(cells.entities().size(), 1 / speed), {.speed = speed});
  EXPECT_LE(slowdown(owners_in(all, cells), std::vector(3000, 1.0), speeds), 1.0301);
}

/// Collective. Returns a chain with `each` consecutive entities on every rank.
Distribution chain_of(int each) {
  std::vector<EntityId> ids(each);
  std::iota(ids.begin(), ids.end(), each * world_rank());
  std::vector<Link> links;
  links.reserve(each);
  for (const EntityId id : ids) {
    links.push_back({id, std::max<EntityId>(id - 1, 0)});
  }
  return {MPI_COMM_WORLD, ids, {}, links};
}

TEST(Rebalance, LeavesIdleEntitiesWhereTheyAre) {
  constexpr int busy = 420;
  for (const double idle : {0.0, 1e-6}) {
    for (const bool always : {false, true}) {
      Distribution cells = chain_of(3000);
      std::vector<double> costs(3000, idle);
      std::fill_n(costs.begin(), world_rank() == 0 ? busy : 0, 1);
      const Migration move = cells.rebalance(costs, {.always = always});
      EXPECT_TRUE(move.balance().balanced);
      EXPECT_LE(move.moved(), busy - busy / world_size() + (idle > 0 ? 100 : 0)) << idle << always;
    }
  }
}

TEST(Rebalance, GivesEachPartToTheRankThatHoldsMostOfIt) {
  Scattered all = Scattered(2, 4000).link(2, 2, 40, 0);
  for (int i = 0; i < all.count(); i += 3) {
    all.owners[i] = (i * world_size() / all.count() + 1) % world_size();
  }
  Distribution cells = all.distribute();
  const Index moved =
      cells.rebalance(std::vector(cells.entities().size(), 1.0), {.always = true}).moved();
  const std::vector<int> owners = owners_in(all, cells);
  std::vector overlaps(world_size(), std::vector<int>(world_size()));
  for (int i = 0; i < all.count(); ++i) {
    ++overlaps[owners[i]][all.owners[i]];
  }
  std::vector<int> order(world_size());
  std::iota(order.begin(), order.end(), 0);
  int most_kept = 0;
  for (bool has_next = true; has_next; has_next = std::ranges::next_permutation(order).found) {
    int kept = 0;
    for (int part = 0; part < world_size(); ++part) {
      kept += overlaps[part][order[part]];
    }
    most_kept = std::max(most_kept, kept);
  }
  EXPECT_LE(moved, all.count() - most_kept + all.count() / 1000);
}

TEST(Rebalance, EvensEachOfSeveralCostsAndReportsThem) {
  const Scattered all = Scattered(3, 4000).link(3, 1, 20, 0);
  std::vector<std::vector<double>> costs(2, std::vector<double>(all.count()));
  for (int i = 0; i < all.count(); ++i) {
    costs[0][i] = 1 + i % 3;
    costs[1][i] = all.owners[i] == 0 && i < 3000 ? 1e-9 : 0;  // in another unit
  }
  Distribution cells = all.distribute();
  std::vector<double> both;
  for (const EntityId id : cells.entities()) {
    both.insert(both.end(), {costs[0][all.position(id)], costs[1][all.position(id)]});
  }
  const BalanceReport report = cells.rebalance(row_major(both, std::ssize(both) / 2, 2)).balance();
  EXPECT_TRUE(report.balanced) << report.cause;
  for (const int cost : {0, 1}) {
    const double found = slowdown(owners_in(all, cells), costs[cost], equal_speeds()) - 1;
    EXPECT_LE(found, 0.0301);
    EXPECT_NEAR(report.imbalance.at(cost), found, 1e-6);
  }
}

TEST(Rebalance, SaysWhyItMissesALimit) {
  if (world_size() == 1) {
    GTEST_SKIP() << "one rank is always balanced";
  }
  Distribution cells = chain_of(100);
  std::vector<double> costs(100, world_rank() == 0 ? 2 : 1);
  const BalanceReport lazy = cells.rebalance(costs, {.steps = 1}).balance();
  EXPECT_FALSE(lazy.balanced);
  EXPECT_THAT(lazy.cause, testing::HasSubstr("cost more than it saves"));
  costs[17] = world_rank() == 1 ? 1e4 : 1;
  EXPECT_THAT(cells.rebalance(costs).balance().cause, testing::HasSubstr("entity 117 alone"));
}

TEST(Rebalance, ObeysMemoryPinsAndGroupsEvenWhenBalanced) {
  Distribution cells = chain_of(1000);
  const int last = world_size() - 1;
  const auto bytes = [](EntityId id) { return id < 1000 ? 9 : 1; };
  const std::int64_t cap = (8000 + 1000 * world_size()) / world_size() * 11 / 10;
  std::vector<std::int64_t> memory(1000);
  std::ranges::transform(cells.entities(), memory.begin(), bytes);
  const EntityId first = cells.entities()[0];
  const std::vector<Pin> pins{{first + 5, last - world_rank()}};
  const std::vector<Membership> together{{first + 10, 1}, {first + 900, 1}, {first + 20, 2}};
  const std::vector<Membership> apart{{first + 500, 1}};
  const Migration move = cells.rebalance(
      std::vector(1000, 1.0),
      {.memory = memory, .memory_cap = cap, .pins = pins, .together = together, .apart = apart});
  EXPECT_TRUE(move.balance().balanced) << move.balance().cause;
  memory = move.migrate(memory);
  EXPECT_LE(std::reduce(memory.begin(), memory.end()), cap);
  const std::vector<int> owners =
      cells.owner_of(std::vector<EntityId>{first + 5, 10, first + 900, 20, first + 20});
  EXPECT_THAT(owners, testing::ElementsAre(last - world_rank(), owners[2], owners[1], owners[4],
                                           owners[3]));
  EXPECT_EQ(std::ranges::count_if(cells.entities(), [](EntityId id) { return id % 1000 == 500; }),
            1);

  const std::vector<double> ones(cells.entities().size(), 1);
  EXPECT_THROW((void)cells.rebalance(ones, {.memory = memory, .memory_cap = 500}), ConflictError);
  EXPECT_THROW((void)cells.rebalance(ones, {.pins = std::vector<Pin>{{-7, 0}}}), InputError);
}

TEST(Rebalance, KeepsTheConstraintsOfItsPlanThroughMoves) {
  HierarchyBuilder builder;
  for (int i = 0; i < 2000; ++i) {
    builder.add_link(builder.add_entity(std::to_string(i)), i / 3);
    builder.constrain(i, i % 40 == 1    ? Constraints{.needs = {"disk"}}
                         : i % 400 == 2 ? Constraints{.together = {"team"}}
                                        : Constraints{});
  }
  const Hierarchy hierarchy = builder.build();
  std::vector<Node> nodes(world_size());
  for (int rank = 0; rank < world_size(); ++rank) {
    nodes[rank] = {.name = "n" + std::to_string(rank), .tags = {rank % 2 == 0 ? "disk" : "tape"}};
  }
  const Machine machine(nodes);
  for (const bool knows_machine : {true, false}) {
    Plan plan = make_plan(hierarchy, machine, {.effort = Effort::fast, .threads = 1});
    plan.machine = knows_machine ? plan.machine : std::nullopt;
    Distribution cells(MPI_COMM_WORLD, &hierarchy, &plan);
    std::vector<EntityId> ids(2000);
    std::iota(ids.begin(), ids.end(), 0);
    for (const int slow : {0, world_size() - 1}) {
      const Migration move =
          cells.rebalance(std::vector(cells.entities().size(), world_rank() == slow ? 6.0 : 1.0));
      EXPECT_EQ(move.moved() > 0, world_size() > 1);
      EXPECT_EQ(score_plan(hierarchy, machine, {cells.owner_of(ids)}).broken_constraint, "");
    }
  }
}

TEST(Rebalance, RefusesBadCostsAndFieldsOnEveryRank) {
  const Scattered all(1, 100);
  Distribution cells = all.distribute();
  std::vector<double> costs(all.count(), 1);
  costs[40] = std::nan("");
  EXPECT_THAT([&] { (void)cells.rebalance(all.pick(costs, cells.entities())); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr(std::to_string(all.ids[40]))));
  costs.assign(cells.entities().size(), 0);
  EXPECT_THROW((void)cells.rebalance(costs, {.speed = is_last_rank() ? 0.0 : 1.0}), InputError);
  const Migration none = cells.rebalance(costs, {.always = true});
  costs.resize(costs.size() + (is_last_rank() ? 1 : 0));
  EXPECT_THROW((void)none.migrate(costs), ShapeError);
  Ragged<EntityId> rows = ragged_rows(cells.entities());
  rows.values.resize(rows.values.size() + (is_last_rank() ? 1 : 0));
  EXPECT_THROW((void)none.migrate(rows), ShapeError);
}

TEST(Change, AddsRemovesAndRelinks) {
  // Rank r has the chain 10r <- 10r + 1 <- 10r + 2. Its root neighbours the next rank's other two.
  const EntityId own = 10 * EntityId{world_rank()};
  const EntityId next = 10 * EntityId{(world_rank() + 1) % world_size()};
  Distribution cells(MPI_COMM_WORLD, std::vector{own, own + 1, own + 2},
                     std::vector<Link>{{own + 1, own}, {own + 2, own + 1}},
                     std::vector<Link>{{own, next + 1}, {own, next + 2}});
  const std::vector removed{own + 1};
  EXPECT_THAT([&] { (void)cells.change({.removed = removed}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("which no rank owns")));
  EXPECT_THROW((void)cells.change({.removed = std::vector{own + 7}}), InputError);
  EXPECT_THROW((void)cells.change({.parent_links = std::vector<Link>{{own, own + 2}}}), InputError);
  EXPECT_THAT(cells.entities(), testing::ElementsAre(own, own + 1, own + 2));

  const std::vector<Link> parents{{own + 2, next + 3}, {own + 3, own}};
  const Migration change = cells.change({removed, std::vector{own + 3}, parents});
  EXPECT_THAT(cells.entities(), testing::ElementsAre(own, own + 2, own + 3));
  EXPECT_EQ(cells.parent_links(), parents);
  EXPECT_EQ(cells.neighbour_links(), (std::vector<Link>{{own, next + 2}}));
  EXPECT_THAT(change.migrate(std::vector{1, 2, 3, 4, 5, 6}, 2),
              testing::ElementsAre(1, 2, 5, 6, 0, 0));
  EXPECT_THAT(change.migrate(Ragged<int>{{0, 1, 2, 4}, {1, 2, 3, 4}}).offsets,
              testing::ElementsAre(0, 1, 3, 3));
}

}  // namespace
}  // namespace kinplace::test
