#include <array>
#include <optional>

#include <fmt/format.h>

#include <kinplace/runtime/distribution.hpp>

#include "api/checks.hpp"
#include "api/gpu_buffers.hpp"
#include "distribution/distribution_data.hpp"
#include "distribution/exchange.hpp"
#include "distribution/total.hpp"

namespace kinplace {
namespace detail {
namespace {

/// The arguments of one call on one rank.
struct Call {
  const DistributionData& data;
  const Device& device;
  SegmentRows rows;
  MatrixView<double> out;
  Op op;
  bool with_total;

  [[nodiscard]] bool has_matrix_per_family() const {
    return rows.times && !rows.times->is_shared();
  }
};

void require_own_shapes(const Call& call) {
  require_shape("the matrix of values", call.rows.x, std::ssize(call.data.share.entities),
                call.rows.x.cols());
  require_fitting_factors(call.rows);
  require_shape("the result", call.out, std::ssize(call.data.pattern.parents), call.rows.width());
  require_separate(call.rows, call.out);
  require_on_host("the result", {call.out.data()});
  require_reachable(call.device, call.rows, call.out);
}

/// Collective. One reduction finds both a rank with bad arguments and ranks that disagree.
void require_agreement(const Call& call) {
  DeferredError error;
  error.attempt([&] { require_own_shapes(call); });

  constexpr std::array subjects{"", "the width of the result", "the operation",
                                "whether to make a total", "whether each family has a matrix"};
  const std::array<Index, subjects.size()> own{error.failed() ? 1 : 0, call.rows.width(),
                                               static_cast<Index>(call.op), call.with_total ? 1 : 0,
                                               call.has_matrix_per_family() ? 1 : 0};
  std::array<Index, 2 * own.size()> bounds{};  // the greatest of each, then the least, negated
  for (std::size_t i = 0; i < own.size(); ++i) {
    bounds[i] = own[i];
    bounds[own.size() + i] = -own[i];
  }
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, bounds.data(), bounds.size(), MPI_INT64_T, MPI_MAX,
                       call.data.comm.get(), requests.add()));
  requests.wait_patiently();

  if (bounds[0] != 0) {
    error.raise_everywhere(call.data.comm.get());
  }
  for (std::size_t i = 1; i < own.size(); ++i) {
    if (bounds[i] != -bounds[own.size() + i]) {
      throw ShapeError(fmt::format("ranks disagree on {}: some pass {} and some {}", subjects[i],
                                   -bounds[own.size() + i], bounds[i]));
    }
  }
}

/// Rounds the families that are complete here, and returns the partials of the others.
Partials combine_locally(const Call& call, std::optional<Total>& total) {
  const DistributionData& data = call.data;
  const Op op = combining_op(call.op);
  // Where each row of the total is in exactly one family or is a root, the families' pass makes
  // the total too. An entity with several parents counts once, which takes a pass of its own.
  const bool families_make_total = call.has_matrix_per_family() || !data.has_shared_children;
  Unrounded result =
      call.device.backend().reduce(call.rows, op,
                                   {.out = call.out,
                                    .of_segment = data.pattern.targets,
                                    .partial_count = data.pattern.outgoing_count(),
                                    .with_total = call.with_total && families_make_total});
  if (!call.with_total) {
    return std::move(result.partials);
  }

  total.emplace(op, call.rows.width());
  SegmentRows others = call.rows;
  if (!families_make_total) {
    others.segments = {};
    total->add(reduce_all(call.device, others, op));
  } else {
    total->add(result.total);
    if (!call.has_matrix_per_family() && !data.root_rows.empty()) {
      others.segments = {.rows = data.root_rows};
      total->add(reduce_all(call.device, others, op));
    }
  }
  return std::move(result.partials);
}

void merge_and_finish(const Call& call, const Arrivals& arrivals) {
  const Pattern& pattern = call.data.pattern;
  // Partials are few and arrive in host memory, so a GPU would only wait for their copy.
  const Device& device = call.device.kind() == DeviceKind::cpu ? call.device : call.data.cpu;
  merge_arrivals(device, pattern, arrivals, combining_op(call.op), call.out);
  for (Index row = 0; call.op == Op::mean && row < call.out.rows(); ++row) {
    finish_row(call.op, call.out, row, pattern.child_counts[row]);
  }
}

}  // namespace
}  // namespace detail

ReduceReport Distribution::reduce_to_parents(Field<const double> values, Field<double> out, Op op,
                                             const ReduceOptions& options) {
  const detail::Communicator& comm = data_->comm;
  const detail::Call call{*data_,
                          options.device ? *options.device : data_->cpu,
                          {values, data_->share.families(), options.times, options.gemm},
                          out,
                          op,
                          options.with_total};
  detail::require_agreement(call);

  const double start = MPI_Wtime();
  ReduceReport report;
  detail::DeferredError error;
  detail::Partials partials;
  std::optional<detail::Total> total;
  error.attempt([&] {
    partials = detail::combine_locally(call, total);
    report.total.resize(options.with_total && comm.is_root() ? out.cols() : 0);
  });
  report.compute_seconds = MPI_Wtime() - start;

  const auto arrivals = detail::exchange_partials(comm, data_->pattern, partials, error);
  error.attempt([&] { detail::merge_and_finish(call, arrivals); });
  error.raise_everywhere(comm.get());
  if (total) {
    total->reduce_to_root(comm);
  }
  const Index count = call.has_matrix_per_family() ? data_->link_count : data_->entity_count;
  for (Index col = 0; col < std::ssize(report.total); ++col) {
    report.total[col] = detail::finish(op, total->rounded(col), count);
  }
  report.partials_sent = arrivals.partials_sent;
  report.exchange_seconds = MPI_Wtime() - start - report.compute_seconds;
  return report;
}

}  // namespace kinplace
