#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "reduce/steps.hpp"

namespace kinplace::app {
namespace {

/// Collective. Throws InputError if a sum of whole numbers reached 2^53, and so may be rounded.
void require_exact_sums(const Communicator& comm, const Values& values, const Table& result,
                        const ReduceReport& report) {
  std::vector<char> is_whole(values.whole_columns.begin(), values.whole_columns.end());
  is_whole.resize(result.cols());
  comm.broadcast_bytes(std::as_writable_bytes(std::span(is_whole)));
  const auto check = [&](std::span<const double> sums) {
    for (std::size_t column = 0; column < sums.size(); ++column) {
      if (is_whole[column] != 0 && std::abs(sums[column]) >= 0x1p53) {
        throw InputError(fmt::format(
            "the whole numbers in column {} of the values add up to about {:.3g}, which is past "
            "2^53 and may be rounded; use a "
            "larger unit, or give them to --values as floating-point numbers to allow that",
            column + 1, sums[column]));
      }
    }
  };
  comm.together([&] {
    check(report.total);
    for (Index row = 0; row < result.rows() && std::ranges::count(is_whole, 1) > 0; ++row) {
      check(result.row(row));
    }
  });
}

/// Multiplies the rows by the shared matrix now, so that missing rows can be replaced afterwards.
void multiply_ahead(const Device& device, ReduceOptions& options, Values& values) {
  Table products(values.rows.rows(), options.times->cols());
  gemm(device, values.rows.view(), (*options.times)[0], products.view(), {.mode = options.gemm});
  values.rows = std::move(products);
  options.times.reset();
}

/// Fills the rows that have no value with numbers that leave the result of `op` unchanged.
void neutralise_missing_rows(Op op, ReduceOptions& options, Values& values) {
  if (options.times) {
    multiply_ahead(*options.device, options, values);
  }
  for (const Index row : values.missing) {
    std::ranges::fill(values.rows.row(row), op == Op::min   ? HUGE_VAL
                                            : op == Op::max ? -HUGE_VAL
                                                            : 0);
  }
}

void divide(std::span<double> sums, double count) {
  for (double& sum : sums) {
    sum = count == 0 || std::isnan(sum) ? NAN : sum / count;
  }
}

}  // namespace

ReduceReport reduce_values(PlannedShare& share, Over over, Op op, ReduceOptions options,
                           Values& values, const Table& result) {
  const Communicator& comm = share.comm;
  Distribution& distribution = share.distribution;
  const auto reduce = [&](const Table& rows, const Table& out, Op how) {
    return over == Over::subtree
               ? distribution.reduce_subtrees(rows.view(), out.view(), how, options)
               : distribution.reduce_to_parents(rows.view(), out.view(), how, options);
  };
  const bool is_plain_sum = op == Op::sum && !options.times;
  const bool skips_rows = comm.combine(std::ssize(values.missing), MPI_SUM) > 0 &&
                          (!options.times || options.times->is_shared());
  if (skips_rows) {
    comm.together([&] { neutralise_missing_rows(op, options, values); });
  }
  const bool counts_rows = skips_rows && op == Op::mean;
  ReduceReport report = reduce(values.rows, result, counts_rows ? Op::sum : op);
  if (is_plain_sum) {
    require_exact_sums(comm, values, result, report);
  }
  if (counts_rows) {
    const auto [ones, counts] = comm.together(
        [&] { return std::pair(Table(values.rows.rows(), 1), Table(result.rows(), 1)); });
    std::ranges::fill(ones.elements(), 1.0);
    for (const Index row : values.missing) {
      ones.elements()[row] = 0;
    }
    const std::vector<double> total = reduce(ones, counts, Op::sum).total;
    divide(report.total, total.empty() ? 0 : total[0]);
    for (Index row = 0; row < result.rows(); ++row) {
      divide(result.row(row), counts.elements()[row]);
    }
  }
  return report;
}

}  // namespace kinplace::app
