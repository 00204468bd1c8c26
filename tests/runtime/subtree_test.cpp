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
  for (int i = 0; i < all.count(); ++i) {
    for (int above = i; above >= 0;
         above = all.parents[above].empty() ? -1 : all.parents[above][0]) {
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
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Scattered all =
        Scattered(seed, seed == 0 ? 1 : 300).link(seed, 1, std::array{1, 4, 300}[seed % 3]);
    if (seed % 2 == 1) {
      std::ranges::sort(all.owners);  // large fragments
    }
    expect_right_subtrees(all, awkward_values(seed, all.count(), seed % 4 * 200));
  }
}

TEST(Subtrees, HonourZerosInfinitiesNanAndOverflowOnTheWay) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::vector<double>> choices{{-0.0},
                                                 {-0.0, -0.0, -0.0, 0.0},
                                                 {1.7e308, -1.7e308, 5e-324},
                                                 {1, 2, 3, 4, 5, 6, 7, infinity, -infinity},
                                                 {1, 2, 3, 4, 5, 6, 7, 8, 9, std::nan("")}};
  std::mt19937 random(1);
  for (const std::vector<double>& choice : choices) {
    std::vector<double> values(100);
    std::ranges::generate(values, [&] { return choice[random() % choice.size()]; });
    expect_right_subtrees(Scattered(1, 100).link(1, 1, 20), values);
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

TEST(Subtrees, AnEntityWithSeveralParentsIsRefusedByName) {
  Scattered all(1, 3);
  all.parents[2] = {0, 1};
  Distribution cells = all.distribute();
  std::vector<double> out(cells.parents().size(), 7);
  EXPECT_THAT(
      [&] { cells.reduce_subtrees(std::vector(cells.entities().size(), 1.0), out, Op::sum); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr(std::to_string(all.ids[2]) + " has")));
  EXPECT_THAT(out, testing::Each(7));
}

}  // namespace
}  // namespace kinplace::test
