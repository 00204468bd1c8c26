// Values here are whole numbers, so that plain integer arithmetic is the oracle. The programs'
// tests compare awkward doubles with exact fractions.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <kinplace/runtime.hpp>

#include "world.hpp"

namespace kinplace::test {
namespace {

constexpr Index width = 5;

/// A hierarchy and its plan, which are the same on every rank.
struct Problem {
  Hierarchy hierarchy;
  Plan plan;
};

/// Returns entities with up to `most_parents` parents each, on random nodes below `nodes`.
Problem random_problem(unsigned seed, EntityIndex entities, unsigned most_parents, int nodes) {
  std::mt19937 random(seed);
  HierarchyBuilder builder;
  Plan plan;
  for (EntityIndex entity = 0; entity < entities; ++entity) {
    builder.add_entity(std::to_string(entity));
    for (auto links = random() % (most_parents + 1); entity > 0 && links > 0; --links) {
      builder.add_link(entity, static_cast<EntityIndex>(random() % (entity / 3 + 1)));
    }
    plan.node_of.push_back(static_cast<NodeId>(random() % nodes));
  }
  return {builder.build(), plan};
}

std::int64_t value_of(EntityId entity, Index col) {
  return (entity * 7919 + col * 104729) % 2003 - 1000;
}

std::vector<double> own_values(const Distribution& distribution) {
  std::vector<double> values;
  for (const EntityId entity : distribution.entities()) {
    for (Index col = 0; col < width; ++col) {
      values.push_back(static_cast<double>(value_of(entity, col)));
    }
  }
  return values;
}

void append_expected_row(std::span<const EntityIndex> entities, Op op, std::vector<double>& out) {
  for (Index col = 0; col < width; ++col) {
    std::vector<std::int64_t> column;
    for (const EntityIndex entity : entities) {
      column.push_back(value_of(entity, col));
    }
    const auto [least, most] = std::ranges::minmax(column);
    const auto sum = std::reduce(column.begin(), column.end());
    out.push_back(static_cast<double>(op == Op::min ? least : op == Op::max ? most : sum));
    out.back() /= op == Op::mean ? static_cast<double>(column.size()) : 1;
  }
}

std::vector<double> expected_result(const Problem& problem, int rank, Op op) {
  std::vector<double> expected;
  for (FamilyIndex family = 0; family < problem.hierarchy.family_count(); ++family) {
    if (problem.plan.node_of[*problem.hierarchy.parent(family)] == rank) {
      append_expected_row(problem.hierarchy.children(family), op, expected);
    }
  }
  return expected;
}

std::vector<double> expected_total(const Problem& problem, int rank, Op op) {
  std::vector<EntityIndex> all(problem.hierarchy.entity_count());
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> expected;
  if (rank == 0) {
    append_expected_row(all, op, expected);
  }
  return expected;
}

/// Returns how many parents on other ranks have children on `rank`.
std::int64_t expected_partials(const Problem& problem, int rank) {
  const auto is_here = [&](EntityIndex entity) { return problem.plan.node_of[entity] == rank; };
  std::int64_t count = 0;
  for (FamilyIndex family = 0; family < problem.hierarchy.family_count(); ++family) {
    const bool has_child_here = std::ranges::any_of(problem.hierarchy.children(family), is_here);
    count += has_child_here && !is_here(*problem.hierarchy.parent(family)) ? 1 : 0;
  }
  return count;
}

void expect_right_reductions(MPI_Comm comm, const Problem& problem) {
  const int rank = detail::rank_in(comm);
  Distribution distribution(comm, rank == 0 ? &problem.hierarchy : nullptr,
                            rank == 0 ? &problem.plan : nullptr);
  const std::vector<double> values = own_values(distribution);
  for (const Op op : {Op::sum, Op::min, Op::max, Op::mean}) {
    std::vector<double> out(distribution.parents().size() * width);
    const ReduceReport report = distribution.reduce_to_parents(
        row_major(values, std::ssize(distribution.entities()), width),
        row_major(out, std::ssize(distribution.parents()), width), op, {.with_total = true});
    EXPECT_EQ(out, expected_result(problem, rank, op));
    EXPECT_EQ(report.total, expected_total(problem, rank, op));
    EXPECT_EQ(report.partials_sent, expected_partials(problem, rank));
  }
}

TEST(Distribution, ARankHoldsItsOwnEntitiesAndNoOthers) {
  const Problem problem = random_problem(1, 200, 3, world_size());
  const Distribution distribution(MPI_COMM_WORLD, &problem.hierarchy, &problem.plan);
  std::vector<EntityId> own;
  for (EntityIndex entity = 0; entity < 200; ++entity) {
    if (problem.plan.node_of[entity] == world_rank()) {
      own.push_back(entity);
    }
  }
  EXPECT_THAT(distribution.entities(), testing::UnorderedElementsAreArray(own));
}

TEST(Distribution, ReducesForestsAndGraphsUnderRandomPlans) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto entities = std::array{1, 4, 60, 900}[seed % 4];
    expect_right_reductions(MPI_COMM_WORLD, random_problem(seed, entities, seed % 3, world_size()));
  }
}

TEST(Distribution, RanksMayOwnNothing) {
  expect_right_reductions(MPI_COMM_WORLD, random_problem(3, 50, 2, (world_size() + 1) / 2));
}

TEST(Distribution, WorksOnSeveralCommunicatorsAtOnce) {
  MPI_Comm half = MPI_COMM_NULL;
  const int colour = world_rank() % 2;
  MPI_Comm_split(MPI_COMM_WORLD, colour, -world_rank(), &half);
  expect_right_reductions(half, random_problem(colour, 80, 2, detail::size_of(half)));
  MPI_Comm_free(&half);
}

TEST(Distribution, LeavesTheCallersMessagesAlone) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  expect_right_reductions(MPI_COMM_WORLD, random_problem(5, 80, 2, world_size()));
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, world_rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST(Distribution, PartialsThatFitNoPairOfDoublesStayExact) {
  // Each large value cancels against one on another rank, and only the smallest is left.
  const std::vector<double> children{1e300, 1e150, 1, 5e-324, -1e300, -1e150, -1};
  HierarchyBuilder builder;
  const EntityIndex parent = builder.add_entity("parent");
  Plan plan{{world_size() / 2}};
  for (std::size_t i = 0; i < children.size(); ++i) {
    builder.add_link(builder.add_entity(std::to_string(i)), parent);
    plan.node_of.push_back(i < 4 ? 0 : world_size() - 1);
  }
  const Hierarchy hierarchy = builder.build();
  Distribution distribution(MPI_COMM_WORLD, &hierarchy, &plan);

  std::vector<double> values;
  for (const EntityId entity : distribution.entities()) {
    values.push_back(entity == parent ? 0 : children[entity - 1]);
  }
  std::vector<double> out(distribution.parents().size());
  const ReduceReport report = distribution.reduce_to_parents(
      row_major(values, std::ssize(values), 1), row_major(out, std::ssize(out), 1), Op::sum,
      {.with_total = true});
  EXPECT_EQ(out, std::vector(world_rank() == world_size() / 2 ? 1 : 0, 5e-324));
  EXPECT_EQ(report.total, std::vector(world_rank() == 0 ? 1 : 0, 5e-324));
}

}  // namespace
}  // namespace kinplace::test
