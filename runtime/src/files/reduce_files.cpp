#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/commands/reduce_files.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "files/matrices.hpp"
#include "files/result.hpp"
#include "files/values.hpp"
#include "model/messages.hpp"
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

/// The Distribution would refuse it too, but knows no names.
void require_single_parents(const Hierarchy& hierarchy) {
  std::vector<std::optional<EntityIndex>> parent_of(hierarchy.entity_count());
  for (FamilyIndex family = 0; family < hierarchy.family_count() && hierarchy.parent(family);
       ++family) {
    for (const EntityIndex child : hierarchy.children(family)) {
      if (const auto other = std::exchange(parent_of[child], hierarchy.parent(family))) {
        const auto name = [&](EntityIndex entity) {
          return detail::in_quotes(hierarchy.name(entity));
        };
        throw InputError(fmt::format(
            "{} has the parents {} and {}, so a subtree could count it twice; give it one parent, "
            "or reduce over children",
            name(child), name(*other), name(*parent_of[child])));
      }
    }
  }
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
  collectively(comm, [&] {
    if (files.over == Over::subtree && hierarchy != nullptr) {
      require_single_parents(*hierarchy);
    }
  });
  Distribution distribution(comm, hierarchy, plan);
  const detail::PlannedShare placement{distribution.data(), hierarchy, plan};

  begin("load");
  const ReadOptions reading{.on_warning = files.on_warning};
  detail::Values values = detail::load_values(placement, files.values, reading);
  ReduceOptions options{.device = files.device, .gemm = files.gemm, .with_total = true};
  detail::Matrices matrices;
  if (files.times) {
    matrices = detail::load_matrices(placement.data, *files.times, values.rows.cols(), reading);
    if (matrices.is_per_family && files.over == Over::subtree) {
      throw InputError(fmt::format(
          "{}: W has a matrix for each parent, which only a reduction over children can use; give "
          "one m x d matrix",
          files.times->native()));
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
  const auto reduce = files.over == Over::subtree ? &Distribution::reduce_subtrees
                                                  : &Distribution::reduce_to_parents;
  ReduceReport report =
      (distribution.*reduce)(values.rows.view(), result.view(), files.op, options);
  const detail::RankWork work =
      detail::count_work(placement.data, files.over, values.rows.cols(), options.times, report);
  merge_reports(placement.data.comm, report);

  if (files.output) {
    begin("write");
    detail::write_result(placement, *files.output, result, values.names);
  }
  if (placement.data.comm.broadcast(files.on_roofline != nullptr)) {
    begin("roofline");
    values.rows = {};  // The measurement needs room of its own.
    matrices = {};
    detail::report_roofline(placement.data, files, work);
  }
  return report;
}

}  // namespace kinplace
