#include <vector>

#include "kernels/support/backends.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"

namespace kinplace::test {
namespace {

class Reduce : public BackendTest {
 protected:
  /// Checks the result with the values adjacent, and again far apart among neutral values.
  void expect_result(const std::vector<double>& values, Op op, double expected) {
    SCOPED_TRACE(testing::PrintToString(values));
    EXPECT_TRUE(same_bits(reduce(device(), values, op), expected));
    for (const std::size_t gap : {32, 1001}) {
      std::vector<double> apart(values.size() * gap, oracle::combine({}, op));
      for (std::size_t i = 0; i < values.size(); ++i) {
        apart[i * gap] = values[i];
      }
      EXPECT_TRUE(same_bits(reduce(device(), apart, op), expected)) << gap << " apart";
    }
  }

  void expect_segments(const SampleShape& shape, Layout out_layout = Layout::rows) {
    SCOPED_TRACE(describe(shape));
    const Sample sample(shape);
    const detail::SegmentRows rows = sample.rows();
    const Matrix values = oracle::position_rows(rows);
    for (const Op op : all_ops) {
      Matrix out(rows.segments.count(), rows.width(), out_layout);
      reduce_segments(device(), rows.x, rows.segments, op, out.view());
      EXPECT_TRUE(same_bits(out, oracle::reduce_segments(values, rows.segments.offsets, op)))
          << "op " << static_cast<int>(op);
    }
  }
};

TEST_P(Reduce, GivesTheDocumentedResultsOfNoValues) {
  expect_result({}, Op::sum, 0.0);
  expect_result({}, Op::min, infinity);
  expect_result({}, Op::max, -infinity);
  expect_result({}, Op::mean, not_a_number);
}

TEST_P(Reduce, TakesBracedArguments) {
  const std::vector<double> values{1.0, 2.0};
  EXPECT_EQ(reduce(device(), {}, Op::sum), 0.0);
  EXPECT_EQ(reduce(device(), {{1.0, 2.0}}, Op::sum), 3.0);
  EXPECT_EQ(reduce(device(), {values.data(), 1}, Op::sum), 1.0);
}

TEST_P(Reduce, RoundsOnceToNearestEven) {
  expect_result({1.0, 0x1p-53}, Op::sum, 1.0);
  expect_result({1.0 + 0x1p-52, 0x1p-53}, Op::sum, 1.0 + 0x1p-51);
  expect_result({1.0, 0x1p-53, smallest}, Op::sum, 1.0 + 0x1p-52);
  expect_result({-1.0 - 0x1p-52, -0x1p-53, smallest}, Op::sum, -1.0 - 0x1p-52);
  expect_result({1.0, -0x1p-54, -smallest}, Op::sum, 1.0 - 0x1p-53);
  expect_result({1e300, 1.0, 1e-300, -1e300, -1.0}, Op::sum, 1e-300);
  expect_result({0x1p-1022, -smallest}, Op::sum, 0x1p-1022 - smallest);
}

TEST_P(Reduce, OverflowsOnlyWhereTheExactSumDoes) {
  expect_result({largest, largest, -largest}, Op::sum, largest);
  expect_result({largest, largest, smallest, -largest, -largest}, Op::sum, smallest);
  expect_result({largest, 0x1p970}, Op::sum, infinity);
  expect_result({largest, 0x1p970, -smallest}, Op::sum, largest);
  expect_result({-largest, -largest}, Op::sum, -infinity);
  expect_result({largest, largest, -infinity}, Op::sum, -infinity);
}

TEST_P(Reduce, KeepsTheSignOfZero) {
  expect_result({-0.0, -0.0}, Op::sum, -0.0);
  expect_result({-0.0, 0.0}, Op::sum, 0.0);
  expect_result({-1.0, 1.0}, Op::sum, 0.0);
  expect_result({-1e300, -1.0, -1e-300, 1e300, 1.0, 1e-300}, Op::sum, 0.0);
  expect_result({0.0, -0.0, 0.0}, Op::min, -0.0);
  expect_result({-0.0, 0.0, -0.0}, Op::max, 0.0);
}

TEST_P(Reduce, PropagatesOneNan) {
  for (const Op op : {Op::sum, Op::min, Op::max}) {
    expect_result({-not_a_number}, op, not_a_number);
    expect_result({infinity, -not_a_number, -infinity, 1.0}, op, not_a_number);
  }
  expect_result({infinity, -infinity}, Op::sum, not_a_number);
  expect_result({infinity, 1.0, infinity}, Op::sum, infinity);
}

TEST_P(Reduce, IsExactOverWholeArrays) {
  std::mt19937_64 random(1);
  for (const Values kind : all_values) {
    for (const Index count : {1, 2, 31, 32, 33, 1027, 70'001}) {
      const std::vector<double> values = draw(kind, count, random);
      for (const Op op : all_ops) {
        EXPECT_TRUE(same_bits(reduce(device(), values, op), oracle::reduce(values, op)))
            << count << " values of kind " << static_cast<int>(kind) << ", op "
            << static_cast<int>(op);
      }
    }
  }
}

TEST_P(Reduce, IsExactOverSegmentsOfEveryKindOfValue) {
  for (const Values values : all_values) {
    for (const Index cols : {1, 11}) {
      expect_segments({.sizes = draw_sizes(101, 0, 20), .cols = cols, .values = values});
    }
  }
}

TEST_P(Reduce, TakesRowsOfAnyWidth) {
  for (const Index cols : {0, 1, 2, 3, 4, 7, 8, 9, 31, 32, 33, 67, 1031}) {
    expect_segments({.sizes = {3, 0, 1, 37}, .cols = cols, .values = Values::spread});
  }
}

TEST_P(Reduce, TakesEmptySegmentsAndNoneAtAll) {
  expect_segments({.sizes = {}, .cols = 3});
  expect_segments({.sizes = {0}, .cols = 3});
  expect_segments({.sizes = {0, 0, 1, 0, 0}, .cols = 3});
  Matrix out(0, 0);
  reduce_segments(device(), {}, {}, Op::sum, out.view());
  EXPECT_TRUE(out.guards_intact());
}

TEST_P(Reduce, SplitsLongSegmentsWithoutChangingABit) {
  for (const Values values : all_values) {
    expect_segments({.sizes = {2, 70'001, 0, 5}, .cols = 1, .values = values});
    expect_segments({.sizes = {4099, 1, 600}, .cols = 13, .values = values});
  }
}

TEST_P(Reduce, TakesOneHugeSegmentAmongManyTinyOnes) {
  std::vector<Index> sizes = draw_sizes(40'000, 0, 3);
  sizes[12'345] = 200'003;
  expect_segments({.sizes = sizes, .values = Values::plain});
  expect_segments({.sizes = sizes, .values = Values::cancelling});
}

TEST_P(Reduce, GathersRowsOfAnyLayoutIntoAnyLayout) {
  for (const Layout layout : all_layouts) {
    for (const Layout out_layout : all_layouts) {
      for (const bool gathered : {false, true}) {
        expect_segments({.sizes = {5, 0, 1, 90, 2},
                         .cols = 9,
                         .values = Values::spread,
                         .layout = layout,
                         .gathered = gathered},
                        out_layout);
      }
    }
    expect_segments({.sizes = {3, 40'001}, .cols = 1, .layout = layout, .gathered = true}, layout);
    expect_segments({.sizes = {3, 9001}, .cols = 5, .layout = layout}, layout);
  }
}

TEST_P(Reduce, LeavesOutRowsBeyondTheLastOffset) {
  const std::vector<double> x{1.0, 2.0, 4.0, not_a_number};
  const std::vector<Index> offsets{0, 1, 3};
  Matrix out(2, 1);
  reduce_segments(device(), row_major(x, 4, 1), {.offsets = offsets}, Op::sum, out.view());
  EXPECT_TRUE(same_bits(out, Matrix(std::vector{1.0, 6.0}, 2, 1)));
}

INSTANTIATE_TEST_SUITE_P(Kernels, Reduce, testing::ValuesIn(all_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
