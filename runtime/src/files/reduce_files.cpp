#include <algorithm>
#include <array>

#include <kinplace/runtime/ranks.hpp>
#include <kinplace/runtime/reduce_files.hpp>

#include "files/matrices.hpp"
#include "files/result.hpp"
#include "files/values.hpp"

namespace kinplace {
namespace {

/// Collective. Turns each rank's own figures into those of the whole job.
void merge_reports(const detail::Communicator& comm, ReduceReport& report) {
  detail::check(
      MPI_Allreduce(MPI_IN_PLACE, &report.partials_sent, 1, MPI_INT64_T, MPI_SUM, comm.get()));
  std::array ends{report.compute_seconds, report.compute_seconds + report.exchange_seconds};
  detail::check(MPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_DOUBLE, MPI_MAX, comm.get()));
  report.compute_seconds = ends[0];
  report.exchange_seconds = ends[1] - ends[0];
}

}  // namespace

ReduceReport reduce_files(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan,
                          const ReduceFiles& files) {
  const auto begin = [&](std::string_view step) {
    collectively(comm, [&] {
      if (files.on_step) {
        files.on_step(step);
      }
    });
  };

  begin("distribute");
  Distribution distribution(comm, hierarchy, plan);
  const detail::Placement placement{distribution.data(), hierarchy, plan};

  begin("load");
  const ReadOptions reading{.on_warning = files.on_warning};
  detail::Values values = detail::load_values(placement, files.values, reading);
  ReduceOptions options{.device = files.device, .gemm = files.gemm, .with_total = true};
  detail::Matrices matrices;
  if (files.times) {
    matrices = detail::load_matrices(placement.data, *files.times, values.rows.cols(), reading);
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
  ReduceReport report =
      distribution.reduce_to_parents(values.rows.view(), result.view(), files.op, options);
  merge_reports(placement.data.comm, report);

  if (files.output) {
    begin("write");
    detail::write_result(placement, *files.output, result, values.names);
  }
  return report;
}

}  // namespace kinplace
