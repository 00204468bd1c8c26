#include <memory>
#include <numeric>
#include <utility>

#include "operations/exchange.hpp"
#include "operations/reduction.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Rounds the families that are complete here, and returns the partials of the others.
Partials combine_locally(Reduction& call) {
  const DistributionData& data = *call.data;
  const Op op = combining_op(call.op);
  // If each row is in exactly one family or is a root, the pass over the families also yields the
  // total. An entity with several parents must count once, which takes a separate pass.
  const bool families_make_total = call.has_matrix_per_family() || !data.has_shared_children;
  Unrounded result =
      call.device.backend().reduce(call.rows, op,
                                   {.out = call.out->doubles(),
                                    .of_segment = data.pattern.targets,
                                    .partial_count = data.pattern.outgoing_count(),
                                    .with_total = call.total && families_make_total});
  if (!call.total) {
    return std::move(result.partials);
  }

  SegmentRows others = call.rows;
  if (!families_make_total) {
    others.segments = {};
    call.total->add(reduce_all(call.device, others, op).terms(0));
  } else {
    call.total->add(result.total.terms(0));
    if (!call.has_matrix_per_family() && !data.root_rows.empty()) {
      others.segments = {.rows = data.root_rows};
      call.total->add(reduce_all(call.device, others, op).terms(0));
    }
  }
  return std::move(result.partials);
}

/// Merges the partial results that arrived, and rounds them into their rows of `out`.
void merge_arrivals(const Device& device, const Pattern& pattern,
                    const std::vector<double>& arrivals, Op op, MatrixView<double> out) {
  const Index width = out.cols();
  const auto terms = row_major(arrivals, std::ssize(arrivals) / (width + 1), width + 1);
  if (!std::in_range<std::int32_t>(terms.rows())) {
    throw ShapeError("more than 2^31 partial results arrive on one rank; use more ranks");
  }
  const auto merge_of = [&](Index row) {
    return pattern.merge_of_arrival[static_cast<Index>(terms(row, width))];
  };
  std::vector<Index> offsets(pattern.merged_rows.size() + 1);
  for (Index row = 0; row < terms.rows(); ++row) {
    ++offsets[merge_of(row)];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<std::int32_t> rows(terms.rows());
  for (Index row = terms.rows() - 1; row >= 0; --row) {
    rows[--offsets[merge_of(row)]] = static_cast<std::int32_t>(row);
  }
  device.backend().reduce(
      {.x = terms.block(0, 0, terms.rows(), width), .segments = {offsets, rows}}, op,
      {.out = out, .of_segment = pattern.merged_rows});
}

void merge_and_finish(const Reduction& call, const std::vector<double>& arrivals) {
  const Pattern& pattern = call.data->pattern;
  const MatrixView<double> out = call.out->doubles();
  // Partials are few and arrive in host memory, so a GPU would only wait for their copy.
  const Device& device =
      call.device.kind() == DeviceKind::cpu ? call.device : call.data->context->cpu;
  merge_arrivals(device, pattern, arrivals, combining_op(call.op), out);
  for (Index row = 0; call.op == Op::mean && row < out.rows(); ++row) {
    finish_row(call.op, out, row, pattern.child_counts[row]);
  }
}

struct ParentReduction {
  template <class... Arguments>
  explicit ParentReduction(const Arguments&... arguments)
      : call("reduce_to_parents", arguments...) {
    const double start = MPI_Wtime();
    Partials partials;
    error.attempt([&] { partials = combine_locally(call); });
    call.report.compute_seconds = MPI_Wtime() - start;
    transit.start(call.data->comm, call.data->pattern.router, partials, error);
    call.report.partials_sent = transit.sent();
    call.report.exchange_seconds = MPI_Wtime() - start - call.report.compute_seconds;
  }

  ReduceReport finish() {
    const double start = MPI_Wtime();
    const std::vector<double> arrivals = transit.finish(error);
    error.attempt([&] { merge_and_finish(call, arrivals); });
    call.finish(error);
    call.report.exchange_seconds += MPI_Wtime() - start;
    return std::move(call.report);
  }

  Reduction call;
  DeferredError error;
  PartialsInTransit transit;
};

}  // namespace
}  // namespace detail

Pending<ReduceReport> Distribution::begin_reduce_to_parents(Field<const double> values,
                                                            Field<double> out, Op op,
                                                            const ReduceOptions& options) {
  const auto state = std::make_shared<detail::ParentReduction>(data_, values, out, op, options);
  return Pending<ReduceReport>([state] { return state->finish(); });
}

ReduceReport Distribution::reduce_to_parents(Field<const double> values, Field<double> out, Op op,
                                             const ReduceOptions& options) {
  return begin_reduce_to_parents(values, out, op, options).wait();
}

}  // namespace kinplace
