#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/commands/reduce_files.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "files/descendants.hpp"
#include "files/reduce_values.hpp"
#include "files/result.hpp"
#include "files/values.hpp"
#include "probe/roofline.hpp"

namespace kinplace {
namespace {

/// Collective. Turns each rank's own figures into those of the whole job.
void merge_reports(const detail::Communicator& comm, ReduceReport& report) {
  const detail::Waiting waiting;
  detail::check(
      MPI_Allreduce(MPI_IN_PLACE, &report.partials_sent, 1, MPI_INT64_T, MPI_SUM, comm.get()));
  std::array ends{report.compute_seconds, report.compute_seconds + report.exchange_seconds};
  detail::check(MPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_DOUBLE, MPI_MAX, comm.get()));
  report.compute_seconds = ends[0];
  report.exchange_seconds = ends[1] - ends[0];
}

/// Collective. A matrix for each parent serves only its children, and needs a value for each of
/// them.
void require_use_for_each_matrix(const detail::Communicator& comm, const ReduceFiles& files,
                                 const detail::Values& values) {
  const bool lacks_weights = !files.values && comm.combine(std::ssize(values.missing), MPI_SUM) > 0;
  if (files.over == Over::subtree || (lacks_weights && files.op != Op::sum)) {
    throw InputError(fmt::format(
        "{}: W has a matrix for each parent, which only a reduction over children can use{}; give "
        "one m x d matrix",
        files.times->native(),
        files.over == Over::subtree ? "" : ", and only a sum where weights are missing"));
  }
}

}  // namespace

ReduceOutcome reduce_files(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan,
                           const ReduceFiles& files) {
  const auto begin = [&](std::string_view step) {
    collectively(comm, [&] {
      if (files.on_step) {
        files.on_step(step);
      }
    });
  };

  begin("distribute");
  std::optional<detail::Descendants> descendants;
  collectively(comm, [&] {
    if (files.over == Over::subtree && hierarchy != nullptr) {
      descendants = detail::list_descendants(*hierarchy, *plan);
    }
  });
  plan = descendants ? &descendants->plan : plan;
  Distribution distribution(comm, descendants ? &descendants->hierarchy : hierarchy, plan);
  const Over over = distribution.data().comm.broadcast(descendants ? Over::children : files.over);
  const detail::PlannedShare placement{distribution.data(), hierarchy, plan};

  begin("load");
  detail::Values values = detail::load_values(placement, files.values, files.reading);
  ReduceOptions options{.device = files.device, .gemm = files.gemm, .with_total = true};
  detail::Matrices matrices;
  if (files.times) {
    matrices = detail::load_matrices(placement.data, *files.times, values.rows.cols(), values.names,
                                     files.reading);
    if (matrices.is_per_family) {
      require_use_for_each_matrix(placement.data.comm, files, values);
    }
    options.times = matrices.factors();
    values.names.clear();
  }
  detail::Table result;
  collectively(comm, [&] {
    result = detail::Table(std::ssize(distribution.parents()),
                           files.times ? matrices.rows : values.rows.cols());
    // Its pages are mapped here, like those of the inputs, so that `compute` times the kernels.
    std::ranges::fill(result.elements(), 0.0);
  });

  begin("reduce");
  const Index width = values.rows.cols();
  ReduceReport report =
      detail::reduce_values(distribution, over, files.op, options, values, result);
  const detail::RankWork work =
      detail::count_work(placement.data, over, width, options.times, report);
  merge_reports(placement.data.comm, report);

  std::int64_t marked_ids = 0;
  if (files.output) {
    begin("write");
    marked_ids =
        detail::write_result(placement, *files.output, result, values.names, files.raw_ids);
  }
  if (placement.data.comm.broadcast(files.on_roofline != nullptr)) {
    begin("roofline");
    values.rows = {};  // The measurement needs room of its own.
    matrices = {};
    detail::report_roofline(placement.data, files, work);
  }
  return {std::move(report), marked_ids};
}

}  // namespace kinplace
