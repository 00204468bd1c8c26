#include <cmath>
#include <limits>
#include <vector>

#include "kernels/support/backends.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"

namespace kinplace::test {
namespace {

/// Returns each result's tolerance: the sum of its products' tolerances, plus two roundings.
Matrix result_tolerance(const detail::SegmentRows& rows, const Matrix& expected) {
  Matrix tolerance =
      oracle::reduce_segments(oracle::product_tolerance(rows), rows.segments.offsets, Op::sum);
  for (Index row = 0; row < tolerance.rows(); ++row) {
    for (Index col = 0; col < tolerance.cols(); ++col) {
      tolerance(row, col) +=
          2 * std::numeric_limits<double>::epsilon() * std::abs(expected(row, col));
    }
  }
  return tolerance;
}

class ReduceProducts : public BackendTest {
 protected:
  void expect_results(const SampleShape& shape, GemmMode mode, Layout layout = Layout::rows) {
    SCOPED_TRACE(describe(shape));
    const Sample sample(shape);
    const detail::SegmentRows rows = sample.rows();
    const Matrix products = oracle::position_rows(rows);
    for (const Op op : all_ops) {
      Matrix out(rows.segments.count(), rows.width(), layout);
      reduce_segments(device(), rows.x, rows.segments, *rows.times, op, out.view(), {.mode = mode});
      const Matrix expected = oracle::reduce_segments(products, rows.segments.offsets, op);
      EXPECT_TRUE(mode == GemmMode::vendor ? within(out, expected, result_tolerance(rows, expected))
                                           : same_bits(out, expected))
          << "op " << static_cast<int>(op) << ", mode " << static_cast<int>(mode);
    }
  }

  void expect_both_modes(const SampleShape& shape, Layout layout = Layout::rows) {
    expect_results(shape, GemmMode::reproducible, layout);
    expect_results(shape, GemmMode::vendor, layout);
  }
};

TEST_P(ReduceProducts, CombinesTheProductsOfEachFamily) {
  for (const Times times : all_factors) {
    expect_both_modes({.sizes = draw_sizes(15, 0, 8),
                       .cols = 32,
                       .gathered = true,
                       .times = times,
                       .factor_cols = 32});
  }
}

TEST_P(ReduceProducts, IsExactForEveryKindOfValue) {
  for (const Values values : all_values) {
    expect_results({.sizes = draw_sizes(21, 0, 20),
                    .cols = 2,
                    .values = values,
                    .times = Times::each,
                    .factor_cols = 11},
                   GemmMode::reproducible);
  }
}

TEST_P(ReduceProducts, TakesEmptyShapes) {
  for (const Times times : all_factors) {
    expect_both_modes({.sizes = {}, .cols = 2, .times = times, .factor_cols = 3});
    expect_both_modes({.sizes = {0, 0}, .cols = 2, .times = times, .factor_cols = 3});
    expect_both_modes({.sizes = {2, 0, 1}, .cols = 0, .times = times, .factor_cols = 3});
    expect_both_modes({.sizes = {2, 0, 1}, .cols = 2, .times = times, .factor_cols = 0});
  }
}

TEST_P(ReduceProducts, TakesAnyLayout) {
  for (const Layout layout : all_layouts) {
    for (const Times times : all_factors) {
      expect_both_modes({.sizes = {4, 0, 1, 15},
                         .cols = 5,
                         .values = Values::spread,
                         .layout = layout,
                         .times = times,
                         .factor_cols = 9,
                         .factor_layout = layout},
                        layout);
    }
  }
}

TEST_P(ReduceProducts, TakesLongRowsAndWideProducts) {
  expect_both_modes({.sizes = {3, 8}, .cols = 523, .times = Times::each, .factor_cols = 9});
  expect_both_modes({.sizes = {3, 8}, .cols = 3, .times = Times::each, .factor_cols = 523});
}

TEST_P(ReduceProducts, SplitsLongFamilies) {
  for (const Values values : {Values::plain, Values::cancelling}) {
    expect_results({.sizes = {1, 20'011, 0, 2},
                    .cols = 1,
                    .values = values,
                    .times = Times::each,
                    .factor_cols = 5},
                   GemmMode::reproducible);
  }
  expect_both_modes(
      {.sizes = {5003, 2}, .cols = 3, .gathered = true, .times = Times::shared, .factor_cols = 4});
}

INSTANTIATE_TEST_SUITE_P(Kernels, ReduceProducts, testing::ValuesIn(all_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
