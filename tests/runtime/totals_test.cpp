#include <limits>

#include <gmock/gmock.h>

#include "kernels/support/oracle.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

void expect_right_totals(const Scattered& all, const std::vector<double>& x,
                         const std::vector<double>& y) {
  Distribution cells = all.distribute();
  const std::vector<double> own = all.pick(x, cells.entities());
  std::vector<double> found{cells.dot(own, all.pick(y, cells.entities())),
                            exact_sum(MPI_COMM_WORLD, own)};
  std::vector<double> expected{x.empty() ? 0 : *oracle::dot(x, y), oracle::reduce(x, Op::sum)};
  for (const Op op : all_ops) {
    found.push_back(cells.total(own, op));
    expected.push_back(oracle::reduce(x, op));
  }
  EXPECT_EQ(bits_of(found), bits_of(expected));
}

TEST(Totals, AreExactOnEveryRank) {
  for (unsigned seed = 0; seed < 9; ++seed) {
    SCOPED_TRACE(seed);
    const int count = std::array{0, 5, 15'000}[seed % 3];
    const double decades = std::array{0, 40, 600}[seed / 3];
    expect_right_totals(Scattered(seed, count), awkward_values(seed, count, decades),
                        awkward_values(~seed, count, decades / 2));
  }
}

TEST(Totals, AreExactWhereEstimatesCannotTell) {
  const Scattered all(1, 16'003);
  const std::vector<double> ones(all.count(), 1);
  for (const std::array<double, 3> rest : {std::array{0.0, 0.0, 5e-324},
                                           {0.0, 0.0, 0.0},
                                           {1, 0x1p-53, 1e-300},
                                           {1, 0x1p-53, 0},
                                           {1.7e308, 1.7e308, -1.7e308},
                                           {1, 2, std::numeric_limits<double>::infinity()},
                                           {1, 2, std::nan("")}}) {
    std::vector<double> values = awkward_values(2, 8'000, 100);
    for (std::size_t i = 0; i < 8'000; ++i) {
      values.push_back(-values[i]);
    }
    values.insert(values.end(), rest.begin(), rest.end());
    expect_right_totals(all, values, ones);
  }
  expect_right_totals(all, std::vector(all.count(), -0.0), ones);
}

TEST(Totals, TakeAllColumnsLeaveOutGhostsAndCanGoToOneRank) {
  const Scattered all = Scattered(1, 100).link(1, 1, 100, 3);
  Distribution cells = all.distribute();
  const std::vector<double> ones(cells.row_count() * 3, 1);
  const auto field = column_major(ones, cells.row_count(), 3);
  Pending<double> everywhere = cells.begin_total(field, Op::sum);
  Pending<double> on_last = cells.begin_dot(field, field, {.root = world_size() - 1});
  EXPECT_THAT(on_last.wait(), testing::NanSensitiveDoubleEq(is_last_rank() ? 300 : std::nan("")));
  EXPECT_EQ(everywhere.wait(), 300);
  EXPECT_THROW((void)cells.total(field, Op::sum, {.root = world_size()}), ShapeError);
  const std::vector<double> wrong(cells.row_count() + (is_last_rank() ? 1 : 0));
  EXPECT_THROW((void)cells.total(wrong, Op::max), ShapeError);
  EXPECT_THROW((void)cells.dot(field.block(0, 0, field.rows(), 1), wrong), ShapeError);
}

TEST(Totals, AnExtremumNamesTheLowestIdThatHasIt) {
  const Scattered all(1, 200);
  Distribution cells = all.distribute();
  const auto lowest_id = [&](int remainder) {
    EntityId lowest = std::numeric_limits<EntityId>::max();
    for (int i = remainder; i < all.count(); i += 4) {
      lowest = std::min(lowest, all.ids[i]);
    }
    return lowest;
  };
  const auto repeating = [&](std::array<double, 4> cycle) {
    std::vector<double> values;
    for (const EntityId id : cells.entities()) {
      values.push_back(cycle[all.position(id) % 4]);
    }
    return values;
  };
  const Extremum greatest = cells.argmax(repeating({1, 5, -2, 3}));
  EXPECT_EQ(greatest.value, 5);
  EXPECT_EQ(greatest.entity, lowest_id(1));
  EXPECT_EQ(cells.argmin(repeating({0.0, 5, -0.0, 3})).entity, lowest_id(2));
  EXPECT_EQ(cells.argmax(repeating({1, 5, -2, std::nan("")})).entity, lowest_id(3));
  EXPECT_EQ(Scattered(1, 0).distribute().argmin(std::vector<double>()).entity, std::nullopt);
}

TEST(ExactReduce, AddsTheRanksArraysElementByElement) {
  for (const std::size_t count : {0, 1, 16, 17, 66'001}) {
    std::vector<std::vector<double>> arrays(world_size());
    for (int rank = 0; rank < world_size(); ++rank) {
      arrays[rank] = awkward_values(rank, count, 30);
    }
    std::vector<double> in_place = arrays[world_rank()];
    std::vector<double> on_last(is_last_rank() ? count : 0);
    exact_reduce(MPI_COMM_WORLD, in_place, on_last, world_size() - 1);
    exact_allreduce(MPI_COMM_WORLD, in_place, in_place);
    EXPECT_TRUE(!is_last_rank() || on_last == in_place);
    for (std::size_t i = 0; i < count; i += i < 20 ? 1 : 97) {
      std::vector<double> column(arrays.size());
      std::ranges::transform(arrays, column.begin(), [i](const auto& array) { return array[i]; });
      EXPECT_EQ(in_place[i], oracle::reduce(column, Op::sum));
    }
  }
}

TEST(ExactReduce, RefusesCountsThatDiffer) {
  const std::vector<double> values(is_last_rank() ? 3 : 2, 1);
  std::vector<double> sums(2, 7);
  EXPECT_THROW(exact_allreduce(MPI_COMM_WORLD, values, sums), ShapeError);
  EXPECT_THAT(sums, testing::Each(7));
}

}  // namespace
}  // namespace kinplace::test
