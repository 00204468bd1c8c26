#include <new>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include <kinplace/runtime.hpp>

#include "world.hpp"

namespace kinplace::test {
namespace {

using testing::StartsWith;
using testing::ThrowsMessage;

template <class Error>
void fail_on_last_rank(const Error& error) {
  collectively(MPI_COMM_WORLD, [&] {
    if (is_last_rank()) {
      throw Error(error);
    }
  });
}

TEST(Collectively, AnErrorOfOneRankReachesAllWithItsType) {
  EXPECT_THAT([] { fail_on_last_rank(InputError("a.csv:3: bad")); },
              ThrowsMessage<InputError>(StartsWith("a.csv:3: bad")));
  EXPECT_THROW(fail_on_last_rank(OutputError("full")), OutputError);
  EXPECT_THROW(fail_on_last_rank(ShapeError("2 x 3")), ShapeError);
  EXPECT_THROW(fail_on_last_rank(OverflowError("2^63")), OverflowError);
  EXPECT_THROW(fail_on_last_rank(DeviceError("no GPU")), DeviceError);
  EXPECT_THROW(fail_on_last_rank(std::bad_alloc()), std::bad_alloc);
  EXPECT_THAT([] { fail_on_last_rank(std::logic_error("odd")); },
              ThrowsMessage<std::runtime_error>(StartsWith("odd")));
}

void expect_refused_by_all_calls(MPI_Comm comm, const char* cause) {
  const auto refused = ThrowsMessage<InputError>(testing::HasSubstr(cause));
  EXPECT_THAT([&] { Distribution(comm, std::span<const EntityId>()); }, refused);
  EXPECT_THAT([&] { return exact_sum(comm, {}); }, refused);
  EXPECT_THAT([&] { exact_allreduce(comm, {}, {}); }, refused);
  EXPECT_THAT([&] { exact_reduce(comm, {}, {}); }, refused);
  EXPECT_THAT([&] { return rank_device(comm, DeviceKind::cpu); }, refused);
  EXPECT_THAT([&] { collectively(comm, [] {}); }, refused);
}

TEST(Communicators, ThoseThatMpiWouldAbortOnAreRefused) {
  expect_refused_by_all_calls(MPI_COMM_NULL, "MPI_COMM_NULL");
  if (world_size() > 1 && world_rank() < 2) {
    MPI_Comm between = MPI_COMM_NULL;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - world_rank(), 0, &between);
    expect_refused_by_all_calls(between, "intercommunicator");
    MPI_Comm_free(&between);
  }
}

TEST(Collectively, AConflictStaysProvedOrNot) {
  for (const bool proved : {false, true}) {
    EXPECT_THAT([&] { fail_on_last_rank(ConflictError("a and b", proved)); },
                testing::Throws<ConflictError>(testing::Property(&ConflictError::proved, proved)));
  }
}

TEST(Collectively, TheLowestFailedRankIsHeard) {
  const auto fail = [] { throw InputError("from " + std::to_string(world_rank())); };
  EXPECT_THAT([&] { collectively(MPI_COMM_WORLD, fail); },
              ThrowsMessage<InputError>(testing::StrEq("from 0")));
}

TEST(Distribution, RefusesAPlanThatDoesNotFitOnEveryRank) {
  HierarchyBuilder builder;
  builder.add_entity("only");
  const Hierarchy hierarchy = builder.build();
  const auto distribute = [&](Plan plan) {
    return
        [&hierarchy, plan = std::move(plan)] { Distribution(MPI_COMM_WORLD, &hierarchy, &plan); };
  };
  EXPECT_THAT(distribute({{world_size()}}), ThrowsMessage<InputError>(testing::HasSubstr("ranks")));
  EXPECT_THAT(distribute({{0, 0}}), ThrowsMessage<InputError>(testing::HasSubstr("2 entities")));
  EXPECT_THROW(Distribution(MPI_COMM_WORLD, nullptr, nullptr), InputError);
}

/// Distributes one parent and its child, both on the last rank.
Distribution distribute_pair() {
  HierarchyBuilder builder;
  const EntityIndex parent = builder.add_entity("parent");
  builder.add_link(builder.add_entity("child"), parent);
  const Hierarchy hierarchy = builder.build();
  const Plan plan{{world_size() - 1, world_size() - 1}};
  return {MPI_COMM_WORLD, &hierarchy, &plan};
}

TEST(Distribution, AWrongShapeOnOneRankIsThrownOnAllAndWritesNothing) {
  Distribution pair = distribute_pair();
  const std::vector<double> values(is_last_rank() ? 3 : 0, 1.0);
  std::vector<double> out(pair.parents().size(), 7.0);
  EXPECT_THROW(pair.reduce_to_parents(row_major(values, std::ssize(values), 1),
                                      row_major(out, std::ssize(out), 1), Op::sum),
               ShapeError);
  EXPECT_THAT(out, testing::Each(7.0));
}

TEST(Distribution, RanksThatDisagreeOnTheOperationAreToldSo) {
  if (world_size() == 1) {
    GTEST_SKIP() << "it takes two to disagree";
  }
  Distribution pair = distribute_pair();
  const std::vector<double> values(pair.entities().size());
  std::vector<double> out(pair.parents().size());
  const auto reduce = [&] {
    pair.reduce_to_parents(row_major(values, std::ssize(values), 1),
                           row_major(out, std::ssize(out), 1), is_last_rank() ? Op::min : Op::max);
  };
  EXPECT_THAT(reduce, ThrowsMessage<ShapeError>(testing::HasSubstr("disagree on the operation")));
}

}  // namespace
}  // namespace kinplace::test
