#include "reduce/reduce_files.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "reduce/roofline.hpp"
#include "reduce/steps.hpp"

namespace kinplace::app {
namespace {

/// Collective. Turns each rank's own figures into those of the whole job.
void merge_reports(const Communicator& comm, ReduceReport& report) {
  const Waiting waiting;
  check(MPI_Allreduce(MPI_IN_PLACE, &report.partials_sent, 1, MPI_INT64_T, MPI_SUM, comm.get()));
  std::array ends{report.compute_seconds, report.compute_seconds + report.exchange_seconds};
  check(MPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_DOUBLE, MPI_MAX, comm.get()));
  report.compute_seconds = ends[0];
  report.exchange_seconds = ends[1] - ends[0];
}

/// Collective. Refuses per-parent matrices over subtrees, or with missing weights unless summing.
void require_use_for_each_matrix(const Communicator& comm, const ReduceFiles& files,
                                 const Values& values) {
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
  std::optional<Descendants> descendants;
  collectively(comm, [&] {
    if (files.over == Over::subtree && hierarchy != nullptr) {
      descendants = list_descendants(*hierarchy, *plan);
    }
  });
  plan = descendants ? &descendants->plan : plan;
  const Communicator ranks = Communicator::duplicate(comm);
  PlannedShare share(ranks, hierarchy, descendants ? &descendants->hierarchy : hierarchy, plan);
  const Over over = ranks.broadcast(descendants ? Over::children : files.over);

  begin("load");
  Values values = load_values(share, files.values, files.reading);
  ReduceOptions options{.device = files.device, .gemm = files.gemm, .with_total = true};
  Matrices matrices;
  if (files.times) {
    matrices = load_matrices(share, *files.times, values.rows.cols(), values.names, files.reading);
    if (matrices.is_per_family) {
      require_use_for_each_matrix(share.comm, files, values);
    }
    options.times = matrices.factors();
    values.names.clear();
  }
  Table result;
  collectively(comm, [&] {
    result = Table(std::ssize(share.distribution.parents()),
                   files.times ? matrices.rows : values.rows.cols());
    // Touch the pages now, so that page faults do not count towards the `compute` time.
    std::ranges::fill(result.elements(), 0.0);
  });

  begin("reduce");
  const Index width = values.rows.cols();
  ReduceReport report = reduce_values(share, over, files.op, options, values, result);
  const bool has_roofline = ranks.broadcast(files.on_roofline != nullptr);
  const RankWork work =
      has_roofline
          ? ranks.together([&] { return count_work(share, over, width, options.times, report); })
          : RankWork{};
  merge_reports(share.comm, report);

  std::int64_t marked_ids = 0;
  if (files.output) {
    begin("write");
    marked_ids = write_result(share, *files.output, result, values.names, files.raw_ids);
  }
  if (has_roofline) {
    begin("roofline");
    values.rows = {};  // Free memory for the measurement.
    matrices = {};
    report_roofline(share, files, work);
  }
  return {std::move(report), marked_ids};
}

}  // namespace kinplace::app
