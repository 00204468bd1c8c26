// Reductions of floats and of 64-bit integers.
#include <limits>

#include <gmock/gmock.h>

#include "kernels/support/oracle.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

constexpr std::int64_t largest_integer = std::numeric_limits<std::int64_t>::max();

template <class T>
T combined_by_oracle(const std::vector<T>& terms, Op op) {
  if (op == Op::min || op == Op::max) {
    return op == Op::min ? std::ranges::min(terms) : std::ranges::max(terms);
  }
  const T sum = oracle::dot(terms, std::vector<T>(terms.size(), 1)).value();
  return op == Op::sum ? sum : static_cast<T>(static_cast<double>(sum) / std::ssize(terms));
}

/// Returns `op` over the values of each parent's children, or of its whole subtree.
template <class T>
std::vector<T> parents_by_oracle(const Scattered& all, const std::vector<T>& values,
                                 std::span<const EntityId> parents, Op op, bool over_subtrees) {
  std::vector<std::vector<T>> terms(all.count());
  for (int i = all.count() - 1; i >= 0; --i) {
    if (over_subtrees) {
      terms[i].push_back(values[i]);
    }
    for (const int parent : all.parents[i]) {
      std::ranges::copy(over_subtrees ? terms[i] : std::vector{values[i]},
                        std::back_inserter(terms[parent]));
    }
  }
  std::vector<T> expected;
  for (const EntityId parent : parents) {
    expected.push_back(combined_by_oracle(terms[all.position(parent)], op));
  }
  return expected;
}

template <class T>
void expect_right_reductions(const std::vector<T>& values) {
  const Scattered all = Scattered(1, std::ssize(values)).link(1, 1, 300);
  Distribution cells = all.distribute();
  const std::vector<T> own = all.pick(values, cells.entities());
  std::vector<T> out(cells.parents().size());
  for (const Op op : std::span(all_ops).first(std::is_integral_v<T> ? 3 : 4)) {
    cells.reduce_to_parents(own, out, op);
    EXPECT_EQ(out, parents_by_oracle(all, values, cells.parents(), op, false));
    cells.reduce_subtrees(own, out, op);
    EXPECT_EQ(out, parents_by_oracle(all, values, cells.parents(), op, true));
    EXPECT_EQ(cells.total(own, op), combined_by_oracle(values, op));
  }
  EXPECT_EQ(exact_sum(MPI_COMM_WORLD, own), combined_by_oracle(values, Op::sum));
  const std::vector<T> threes(values.size(), 3);
  EXPECT_EQ(cells.begin_dot(own, all.pick(threes, cells.entities())).wait(),
            oracle::dot(values, threes));
  const BasicExtremum<T> least = cells.argmin(own);
  EXPECT_EQ(least.value, std::ranges::min(values));
  EXPECT_EQ(values[all.position(least.entity.value())], least.value);
}

TEST(NumberTypes, FloatsAreSummedExactlyAndRoundedOnceToFloat) {
  for (const double decades : {1, 60}) {
    const std::vector<double> wide = awkward_values(1, 300, decades);
    expect_right_reductions(std::vector<float>(wide.begin(), wide.end()));
  }
  // Rounding these to a double first would make a tie of them.
  for (const float tiny : {0x1p-70F, -0x1p-70F, 0x1p-140F}) {
    std::vector<float> values(40, 0);
    std::ranges::copy(std::array{1.0F, 0x1p-24F, tiny}, values.begin() + 20);
    expect_right_reductions(values);
  }
}

TEST(NumberTypes, IntegersKeepAllTheirBits) {
  std::mt19937_64 random(1);
  std::vector<std::int64_t> values(300);
  std::ranges::generate(values, [&] { return static_cast<std::int64_t>(random()) / 128; });
  expect_right_reductions(values);
}

Scattered star_of(int count) {
  Scattered all(1, count);
  std::fill(all.parents.begin() + 1, all.parents.end(), std::vector{0});
  std::ranges::sort(all.owners);
  return all;
}

TEST(NumberTypes, IntegerSumsThatFitSurviveOverflowOnTheWay) {
  const Scattered all = star_of(42);
  Distribution cells = all.distribute();
  std::vector<std::int64_t> values(42, largest_integer);
  values[0] = 0;
  std::fill(values.begin() + 22, values.end(), -largest_integer);
  const std::vector<std::int64_t> own = all.pick(values, cells.entities());
  std::vector<std::int64_t> out(cells.parents().size());
  for (const Op op : {Op::sum, Op::max}) {
    EXPECT_EQ(cells.total(own, op), largest_integer);
    cells.reduce_to_parents(own, out, op);
    EXPECT_THAT(out, testing::Each(largest_integer));
    cells.reduce_subtrees(own, out, op);
    EXPECT_THAT(out, testing::Each(largest_integer));
  }
}

TEST(NumberTypes, AnIntegerSumThatOverflowsIsThrownOnAllRanksAndWritesNothing) {
  Distribution cells = star_of(42).distribute();
  const std::vector<std::int64_t> own(cells.entities().size(), largest_integer / 40);
  std::vector<std::int64_t> out(cells.parents().size(), 7);
  EXPECT_THROW((void)cells.total(own, Op::sum), OverflowError);
  EXPECT_THROW((void)cells.dot(own, own), OverflowError);
  EXPECT_THROW((void)exact_sum(MPI_COMM_WORLD, own), OverflowError);
  EXPECT_THROW(cells.reduce_to_parents(own, out, Op::sum), OverflowError);
  EXPECT_THROW(cells.reduce_subtrees(own, out, Op::sum), OverflowError);
  EXPECT_THAT(out, testing::Each(7));
}

TEST(NumberTypes, ArraysAreAddedElementByElement) {
  std::vector<float> floats{world_rank() == 0 ? 1 : 0x1p-24F, 2};
  exact_allreduce(MPI_COMM_WORLD, floats, floats);
  EXPECT_THAT(floats, testing::ElementsAre(static_cast<float>(1 + (world_size() - 1) * 0x1p-24),
                                           2 * world_size()));
  std::vector<std::int64_t> integers(70'000, 1);
  integers.back() = largest_integer / world_size();
  exact_allreduce(MPI_COMM_WORLD, integers, integers);
  EXPECT_EQ(integers.back(), largest_integer / world_size() * world_size());
  if (world_size() > 1) {
    EXPECT_THROW(exact_allreduce(MPI_COMM_WORLD, integers, integers), OverflowError);
  }
  EXPECT_EQ(integers.front(), world_size());
}

TEST(NumberTypes, MixedTypesAndMeansOfIntegersAreRefused) {
  Distribution cells = star_of(42).distribute();
  const std::vector<std::int64_t> integers(cells.entities().size());
  const std::vector<double> doubles(integers.size());
  std::vector<std::int64_t> out(cells.parents().size());
  EXPECT_THROW((void)cells.total(integers, Op::mean), ShapeError);
  EXPECT_THROW(cells.reduce_to_parents(integers, out, Op::mean), ShapeError);
  EXPECT_THROW(cells.reduce_to_parents(doubles, out, Op::sum), ShapeError);
  EXPECT_THROW(cells.reduce_to_parents(integers, out, Op::sum, {.with_total = true}), ShapeError);
  if (world_size() > 1) {
    EXPECT_THROW(
        is_last_rank() ? (void)cells.total(integers, Op::sum) : (void)cells.total(doubles, Op::sum),
        ShapeError);
  }
}

}  // namespace
}  // namespace kinplace::test
