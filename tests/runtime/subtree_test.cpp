#include <limits>

#include <gmock/gmock.h>

#include "distribution/distribution_data.hpp"
#include "kernels/support/oracle.hpp"
#include "operations/subtree_pattern.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

std::vector<double> subtree_oracle(const Scattered& all, const std::vector<double>& values,
                                   std::span<const EntityId> parents, Op op) {
  std::vector<std::vector<double>> terms(all.count());
  std::vector<std::set<int>> ancestors(all.count());
  for (int i = 0; i < all.count(); ++i) {
    ancestors[i] = {i};
    for (const int parent : all.parents[i]) {
      ancestors[i].insert(ancestors[parent].begin(), ancestors[parent].end());
    }
    for (const int above : ancestors[i]) {
      terms[above].push_back(values[i]);
    }
  }
  std::vector<double> expected;
  for (const EntityId parent : parents) {
    expected.push_back(oracle::reduce(terms[all.position(parent)], op));
  }
  return expected;
}

void expect_right_subtrees(const Scattered& all, const std::vector<double>& values) {
  Distribution cells = all.distribute();
  const std::vector<double> own = all.pick(values, cells.entities());
  std::vector<double> out(cells.parents().size());
  for (const Op op : all_ops) {
    const ReduceReport report = cells.reduce_subtrees(own, out, op, {.with_total = true});
    EXPECT_EQ(bits_of(out), bits_of(subtree_oracle(all, values, cells.parents(), op)));
    EXPECT_EQ(bits_of(report.total),
              bits_of(std::vector(world_rank() == 0 ? 1 : 0, oracle::reduce(values, op))));
  }
}

TEST(Subtrees, AreExactForAnyShapeAndPlacement) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Scattered all =
        Scattered(seed, seed == 0   ? 1
                        : seed < 12 ? 300
                                    : 100)
            .link(seed, seed < 12 ? 1 : 3, std::array{1 + int(seed / 12), 4, 300}[seed % 3]);
    if (seed % 2 == 1) {
      std::ranges::sort(all.owners);  // large fragments
    }
    expect_right_subtrees(all,
                          awkward_values(seed, all.count(), std::array{0, 8, 200, 600}[seed % 4]));
  }
}

TEST(Subtrees, HonourZerosInfinitiesNanAndOverflowOnTheWay) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::vector<double>> choices{{-0.0},
                                                 {-0.0, -0.0, -0.0, 0.0},
                                                 {1.7e308, -1.7e308, 5e-324},
                                                 {1.7e308, -1.6e308},
                                                 {5e-324, -1e-310, 2e-308},
                                                 {1, 2, 3, 4, 5, 6, 7, infinity, -infinity},
                                                 {1, 2, 3, 4, 5, 6, 7, 8, 9, std::nan("")}};
  std::mt19937 random(1);
  for (const std::vector<double>& choice : choices) {
    std::vector<double> values(100);
    std::ranges::generate(values, [&] { return choice[random() % choice.size()]; });
    expect_right_subtrees(Scattered(1, 100).link(1, 1, 20), values);
    expect_right_subtrees(Scattered(1, 100).link(1, 2, 20), values);
  }
}

TEST(Subtrees, AChainThatChangesRanksAtEveryLinkTakesLogarithmicRounds) {
  constexpr int depth = 1 << 13;
  Scattered all(1, depth);
  for (int i = 0; i < depth; ++i) {
    all.owners[i] = i % world_size();
    all.parents[i].assign(i > 0 ? 1 : 0, i - 1);
  }
  Distribution cells = all.distribute();
  std::vector<double> sizes(cells.parents().size());
  cells.reduce_subtrees(std::vector(cells.entities().size(), 1.0), sizes, Op::sum);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    EXPECT_EQ(sizes[i], depth - all.position(cells.parents()[i]));
  }
  EXPECT_LE(cells.data().subtrees->rounds.size(), 13);
}

TEST(Subtrees, SeveralParentsTakeFloatsAndIntegersToo) {
  Scattered all(1, 4);
  all.parents = {{}, {0}, {0}, {1, 2}};
  Distribution cells = all.distribute();
  const auto expect_sums = [&]<class T>(const std::vector<T>& values, const std::vector<T>& sums) {
    std::vector<T> out(cells.parents().size());
    cells.reduce_subtrees(all.pick(values, cells.entities()), out, Op::sum);
    EXPECT_EQ(out, all.pick(sums, cells.parents()));
  };
  // Rounding the first sum to a double and then to a float would give 1.
  expect_sums.operator()<float>({1, 0x1p-24F, 0, 0x1p-60F}, {0x1.000002p0F, 0x1p-24F, 0x1p-60F});
  constexpr Index most = std::numeric_limits<Index>::max();
  expect_sums.operator()<Index>({-most, -3, -1, most}, {-4, most - 3, most - 1});
  EXPECT_THROW(expect_sums.operator()<Index>({-9, 1, 0, most}, {}), OverflowError);
}

TEST(Subtrees, InOneProcessNeedOnlySomeValuesAndRefuseACycle) {
  const std::vector<Index> offsets{0, 2, 3, 4, 4, 4};
  std::vector<std::int32_t> children{1, 2, 3, 3};
  const std::vector<double> values{5, 7};
  std::vector<double> out(4);
  const auto reduce = [&](Op op) {
    reduce_subtrees({offsets, children}, std::array{3, 2}, row_major(values, 2, 1), op,
                    std::array{0, 1, 2, 4}, row_major(out, 4, 1));
    return out;
  };
  EXPECT_THAT(reduce(Op::sum), testing::ElementsAre(12, 5, 12, 0));
  EXPECT_THAT(reduce(Op::max), testing::ElementsAre(7, 5, 7, -HUGE_VAL));
  children[3] = 0;
  EXPECT_THROW(reduce(Op::sum), ShapeError);
}

}  // namespace
}  // namespace kinplace::test
