// Tests what the runtime needs of a back end: results in chosen rows, partials, and the total.
#include <cstdint>
#include <vector>

#include "kernels/support/backends.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"

namespace kinplace::test {
namespace {

/// Checks that the partial's terms combine to exactly what the rows [begin, end) do.
testing::AssertionResult stands_for(const detail::Partials& partials, Index partial, Op op,
                                    const Matrix& rows, Index begin, Index end) {
  if (partials.width() != rows.cols()) {
    return testing::AssertionFailure() << "the width is " << partials.width();
  }
  const std::vector<double> flat = partials.terms(partial);
  const Index count = flat.empty() ? 0 : std::ssize(flat) / rows.cols();
  const Matrix terms(flat, count, rows.cols());
  for (Index col = 0; col < rows.cols(); ++col) {
    const std::vector<double> held = oracle::column(terms, 0, count, col);
    if (!oracle::interchangeable(held, oracle::column(rows, begin, end, col), op)) {
      return testing::AssertionFailure() << "partial " << partial << " holds "
                                         << testing::PrintToString(held) << " in column " << col;
    }
  }
  return testing::AssertionSuccess();
}

/// Returns targets that keep every second segment as a partial. Rows and partials are numbered
/// backwards, and every other output row is left unused.
std::vector<std::int32_t> mixed_targets(Index segments) {
  std::vector<std::int32_t> targets(segments);
  for (std::int32_t from_end = 0; from_end < segments; ++from_end) {
    targets[segments - 1 - from_end] = from_end % 2 == 0 ? ~(from_end / 2) : from_end;
  }
  return targets;
}

class Targets : public BackendTest {
 protected:
  void expect_targets(const detail::SegmentRows& rows, const Matrix& values, Op op) {
    const auto offsets = rows.segments.offsets;
    const Index count = rows.segments.count();
    const std::vector<std::int32_t> targets = mixed_targets(count);
    Matrix out(count, rows.width(), Layout::padded_rows);
    const detail::Unrounded result = device().backend().reduce(rows, op,
                                                               {.out = out.view(),
                                                                .of_segment = targets,
                                                                .partial_count = (count + 1) / 2,
                                                                .with_total = true});
    ASSERT_EQ(result.partials.count(), (count + 1) / 2);
    ASSERT_EQ(result.total.count(), 1);
    EXPECT_TRUE(stands_for(result.total, 0, op, values, 0, values.rows())) << "in the total";

    Matrix expected(count, rows.width());
    for (Index segment = 0; segment < count; ++segment) {
      const Index begin = offsets[segment];
      const Index end = offsets[segment + 1];
      if (targets[segment] < 0) {
        ASSERT_TRUE(stands_for(result.partials, ~targets[segment], op, values, begin, end));
        continue;
      }
      for (Index col = 0; col < rows.width(); ++col) {
        expected(targets[segment], col) =
            oracle::combine(oracle::column(values, begin, end, col), op);
      }
    }
    EXPECT_TRUE(same_bits(out, expected));
  }

  void expect_targets(const SampleShape& shape) {
    const Sample sample(shape);
    const Matrix values = oracle::position_rows(sample.rows());
    for (const Op op : {Op::sum, Op::min, Op::max}) {
      SCOPED_TRACE(describe(shape) + ", op " + std::to_string(static_cast<int>(op)));
      expect_targets(sample.rows(), values, op);
    }
  }
};

TEST_P(Targets, AreExactForEveryKindOfValue) {
  for (const Values values : all_values) {
    for (const Index cols : {1, 10}) {
      expect_targets({.sizes = draw_sizes(61, 0, 12), .cols = cols, .values = values});
    }
  }
}

TEST_P(Targets, AreExactForLongSegments) {
  for (const Values values : all_values) {
    expect_targets({.sizes = {9001, 9002, 0, 3}, .cols = 3, .values = values});
  }
}

TEST_P(Targets, AreExactForManySegments) {
  expect_targets(
      {.sizes = draw_sizes(5001, 0, 6), .cols = 5, .values = Values::spread, .gathered = true});
}

TEST_P(Targets, AreExactForWideRows) {
  expect_targets({.sizes = {9, 4, 0, 7}, .cols = 1201, .values = Values::spread});
}

TEST_P(Targets, AreExactForProducts) {
  for (const Times times : all_factors) {
    expect_targets({.sizes = {3, 0, 1, 700, 9, 2},
                    .cols = 3,
                    .values = Values::spread,
                    .gathered = true,
                    .times = times,
                    .factor_cols = 9});
  }
}

TEST_P(Targets, HoldTheIdentityWhereThereAreNoRows) {
  expect_targets({.sizes = {}, .cols = 2});
  expect_targets({.sizes = {0, 0, 0}, .cols = 2});
  expect_targets({.sizes = {1, 2}, .cols = 0});
}

TEST_P(Targets, IncludeATotalOnlyOnRequest) {
  const Sample sample({.sizes = {4}, .cols = 2});
  Matrix out(1, 2);
  EXPECT_EQ(device().backend().reduce(sample.rows(), Op::sum, {.out = out.view()}).total.count(),
            0);
}

TEST_P(Targets, KeepTheShortFormForPlainValues) {
  const Sample sample({.sizes = {30'001}, .cols = 3});
  const detail::Partials all = detail::reduce_all(device(), sample.rows(), Op::sum);
  EXPECT_TRUE(stands_for(all, 0, Op::sum, oracle::position_rows(sample.rows()), 0, 30'001));
  EXPECT_TRUE(all.further_rows().empty());
}

INSTANTIATE_TEST_SUITE_P(Kernels, Targets, testing::ValuesIn(all_backends()), backend_name);

}  // namespace
}  // namespace kinplace::test
