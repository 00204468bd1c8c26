#include <array>
#include <vector>

#include "kernels/support/backends.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"
#include "reference/reference_backend.hpp"

namespace kinplace::test {
namespace {

class Gemm : public BackendTest {
 protected:
  Matrix product(const detail::SegmentRows& rows, Layout layout) {
    Matrix out(rows.segments.positions(), rows.width(), layout);
    gemm_segments(device(), rows.x, rows.segments, *rows.times, out.view(), {.mode = rows.mode});
    return out;
  }

  void expect_both_modes(const Sample& sample, const Matrix& expected, Layout layout) {
    EXPECT_TRUE(same_bits(product(sample.rows(), layout), expected));
    EXPECT_TRUE(within(product(sample.rows(GemmMode::vendor), layout), expected,
                       oracle::product_tolerance(sample.rows())));
  }

  void expect_product(const SampleShape& shape, Layout layout = Layout::rows) {
    SCOPED_TRACE(describe(shape));
    const Sample sample(shape);
    expect_both_modes(sample, oracle::position_rows(sample.rows()), layout);
  }

  /// Compares with the reference back end, which other tests check, where MPFR would take seconds.
  void expect_as_reference(const SampleShape& shape, Layout layout = Layout::rows) {
    SCOPED_TRACE(describe(shape));
    const Sample sample(shape);
    Matrix expected(sample.rows().segments.positions(), shape.factor_cols);
    detail::reference_device().backend().multiply(sample.rows(), expected.view());
    expect_both_modes(sample, expected, layout);
  }

  /// Checks one dot product, repeated so that every part of a tile computes it.
  void expect_chain(const std::vector<double>& row, const std::vector<double>& column,
                    double expected) {
    const Index inner = std::ssize(row);
    for (const Index size : {1, 53}) {
      std::vector<double> rows;
      std::vector<double> columns;
      for (Index copy = 0; copy < size; ++copy) {
        rows.insert(rows.end(), row.begin(), row.end());
        columns.insert(columns.end(), column.begin(), column.end());
      }
      Matrix out(size, size);
      gemm(device(), row_major(rows, size, inner), column_major(columns, inner, size), out.view());
      EXPECT_TRUE(same_bits(out, Matrix(std::vector(size * size, expected), size, size)))
          << testing::PrintToString(row) << " times " << testing::PrintToString(column);
    }
  }
};

TEST_P(Gemm, IsOneFusedChainOverAscendingKFromPlusZero) {
  expect_chain({-1.0, 1.0 + 0x1p-30}, {1.0, 1.0 - 0x1p-30}, -0x1p-60);
  expect_chain({1.0, 1.0, 1.0}, {0x1p60, -0x1p60, 1.0}, 1.0);
  expect_chain({1.0, 1.0, 1.0}, {1.0, -0x1p60, 0x1p60}, 0.0);
  expect_chain({-0.0}, {1.0}, 0.0);
  expect_chain({}, {}, 0.0);
  expect_chain({-1.0, 2.0}, {largest, largest}, largest);
  expect_chain({smallest}, {3.0}, 3 * smallest);
  expect_chain({infinity}, {2.0}, infinity);
  expect_chain({infinity}, {0.0}, not_a_number);
}

// Padding the inner size with +0 would lose this sign.
TEST_P(Gemm, KeepsAProductThatUnderflowsToMinusZero) {
  expect_chain({smallest}, {-smallest}, -0.0);
}

TEST_P(Gemm, TakesEverySmallShape) {
  for (const Index rows : {0, 1, 2, 7, 13}) {
    for (const Index inner : {0, 1, 5, 32}) {
      for (const Index cols : {0, 1, 3, 8, 17, 32, 35}) {
        expect_product(
            {.sizes = {rows}, .cols = inner, .times = Times::shared, .factor_cols = cols},
            Layout::padded_rows);
      }
    }
  }
}

TEST_P(Gemm, CarriesTheChainAcrossBlocksOfTheInnerSize) {
  expect_product({.sizes = {7}, .cols = 1031, .times = Times::shared, .factor_cols = 35});
  expect_product({.sizes = {49}, .cols = 301, .times = Times::shared, .factor_cols = 33});
}

TEST_P(Gemm, TakesMatricesOfManyTiles) {
  expect_as_reference({.sizes = {263}, .cols = 397, .times = Times::shared, .factor_cols = 131});
  expect_as_reference({.sizes = {9001}, .cols = 17, .times = Times::shared, .factor_cols = 37});
  expect_as_reference({.sizes = {50}, .cols = 9, .times = Times::shared, .factor_cols = 2101});
  expect_as_reference({.sizes = {131},
                       .cols = 530,
                       .layout = Layout::padded_columns,
                       .times = Times::shared,
                       .factor_cols = 67,
                       .factor_layout = Layout::columns},
                      Layout::padded_columns);
}

TEST_P(Gemm, TakesEveryLayoutOfEveryOperand) {
  for (const Layout layout : all_layouts) {
    for (const Layout factor_layout : all_layouts) {
      for (const Layout out_layout : all_layouts) {
        for (const auto [rows, inner, cols] :
             {std::array{9, 5, 11}, {1, 4, 3}, {3, 1, 4}, {4, 3, 1}}) {
          expect_product({.sizes = {rows},
                          .cols = inner,
                          .layout = layout,
                          .times = Times::shared,
                          .factor_cols = cols,
                          .factor_layout = factor_layout},
                         out_layout);
        }
      }
    }
  }
}

TEST_P(Gemm, GivesTheChainsBitsForEveryKindOfValue) {
  for (const Values values : all_values) {
    const Sample sample({.sizes = {3, 50},
                         .cols = 6,
                         .values = values,
                         .times = Times::each,
                         .factor_cols = 34,
                         .factor_values = values == Values::subnormal ? Values::plain : values});
    EXPECT_TRUE(
        same_bits(product(sample.rows(), Layout::rows), oracle::position_rows(sample.rows())))
        << "values " << static_cast<int>(values);
  }
}

TEST_P(Gemm, WritesOneNanInBothModes) {
  for (const Times times : all_factors) {
    expect_product({.sizes = {9, 4},
                    .cols = 3,
                    .values = Values::non_finite,
                    .times = times,
                    .factor_cols = 9});
  }
}

TEST_P(Gemm, MultipliesEachSegmentByItsOwnFactor) {
  for (const Times times : all_factors) {
    for (const bool gathered : {false, true}) {
      for (const Layout layout : all_layouts) {
        expect_product({.sizes = {0, 3, 1, 0, 0, 17, 3, 8, 0},
                        .cols = 7,
                        .layout = layout,
                        .gathered = gathered,
                        .times = times,
                        .factor_cols = 10},
                       layout);
      }
    }
    expect_product({.sizes = {}, .cols = 2, .times = times, .factor_cols = 2});
    expect_product({.sizes = {0, 0}, .cols = 2, .times = times, .factor_cols = 2});
    expect_product({.sizes = {2, 3}, .cols = 0, .times = times, .factor_cols = 2});
  }
}

TEST_P(Gemm, TakesManySmallFamiliesAroundALargeOne) {
  std::vector<Index> sizes = draw_sizes(301, 0, 8);
  sizes[100] = 3001;
  for (const Times times : all_factors) {
    expect_as_reference(
        {.sizes = sizes, .cols = 32, .gathered = true, .times = times, .factor_cols = 32});
  }
  expect_as_reference({.sizes = {2, 300, 0, 60, 2},
                       .cols = 290,
                       .times = Times::each_transposed,
                       .factor_cols = 70});
}

INSTANTIATE_TEST_SUITE_P(Kernels, Gemm, testing::ValuesIn(all_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
