#include "reduce/command.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/mpi/device_choice.hpp"
#include "common/mpi/planning.hpp"
#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"
#include "reduce/reduce_files.hpp"
#include "reduce/roofline.hpp"

namespace kinplace::app {
namespace {

constexpr const char* reduce_footer = R"(Examples:
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv
  mpirun -n 4 kinplace-run reduce cells.csv --values x.csv --op max --plan plan.csv --json
  mpirun -n 64 kinplace-run reduce cells.csv --values x.npy --times w.npy -o y.npy

The result has a row for each parent. Sums are exact and rounded once, so it has the same bits for
any plan, number of ranks and device, unless --gemm is vendor.)";

struct ReduceCall : PlanCall {
  std::optional<DeviceKind> device{};
  ReduceFiles files{};
  bool roofline = false;
};

Hierarchy read_families(const ReduceCall& call, const Rank& rank, ReadOptions reading) {
  reading.sums_weights = !call.files.values && !call.input.weights;
  Hierarchy hierarchy = read_input(call.input, reading);
  if (hierarchy.family_count() == 0 || !hierarchy.parent(0)) {
    rank.console.warn(
        fmt::format("{}: no entity has a parent, so the result has no rows", call.input.path));
  }
  return hierarchy;
}

/// Collective. Runs the reduction, and records each of its steps on the timeline.
ReduceOutcome reduce_in_phases(ReduceFiles files, const std::optional<Planned>& planned,
                               Timeline& timeline) {
  std::optional<Timeline::Phase> running;
  files.on_step = [&](std::string_view step) { running.emplace(timeline, std::string(step)); };
  return reduce_files(MPI_COMM_WORLD, planned ? &planned->hierarchy : nullptr,
                      planned ? &planned->plan : nullptr, files);
}

/// Returns the phases' times, with `reduce` split into `compute` and `exchange`.
std::vector<PhaseTime> phase_times(const Phases& phases, const ReduceReport& report) {
  std::vector<PhaseTime> times = phases.times();
  const auto step = std::ranges::find(times, "reduce", &PhaseTime::name);
  *step = {"exchange", report.exchange_seconds};
  times.insert(step, {"compute", report.compute_seconds});
  return times;
}

std::string describe_total(std::span<const double> total) {
  constexpr std::size_t shown = 3;
  if (total.size() <= shown + 1) {
    return fmt::format("{}", fmt::join(total, ", "));
  }
  return fmt::format("{} and {} more", fmt::join(total.first(shown), ", "), total.size() - shown);
}

Summary summarise(const ReduceCall& call, const Rank& rank, const Planned& planned,
                  const DeviceChoice& choice, const ReduceOutcome& report,
                  const Timeline& timeline) {
  Summary summary;
  summary.add_score(planned.hierarchy, planned.machine, call.flags.options.objective,
                    planned.score);
  summary.add_count("ranks", rank.count);
  summary.add_text("device", choice.name());
  summary.add_numbers("total", report.total);
  summary.add_count("partials_sent", report.partials_sent);
  summary.add_line("device", choice.description());
  summary.add_line(
      "sent", fmt::format("{} between {}", counted(report.partials_sent, "partial", "partials"),
                          counted(rank.count, "rank", "ranks")));
  summary.add_line("total", describe_total(report.total));
  summary.add_times(phase_times(timeline.phases(), report));
  timeline.add_ranks_to(summary);
  summary.add_marked_ids(report.marked_ids);
  const auto& output = call.files.output;
  summary.add_line("result", output ? output->native() : "not saved; add -o RESULT.csv");
  return summary;
}

ExitCode run_reduce(const ReduceCall& call, const Rank& rank) {
  ReduceFiles files = call.files;
  on_root(rank, [&] {
    check_paths(call, {files.values.value_or(""), files.times.value_or("")}, files.output);
    require_format(files.output.value_or(""), ".csv .tsv .npy");
  });
  const bool traces_to_stdout = call.trace && is_standard_output(*call.trace);
  const SummaryPrinter printer(rank.console, call.flags.json,
                               traces_to_stdout ? call.trace : files.output);
  const DeviceChoice choice = choose_device(call.device, call.flags.options.threads);

  files.reading = read_options(call.input, rank.console, call.flags.options.threads,
                               {files.output.value_or(""), call.trace.value_or("")});
  Timeline timeline(rank);
  const std::optional<Planned> planned = plan_for_ranks(call, rank, timeline, files.reading, [&] {
    return read_families(call, rank, files.reading);
  });

  files.device = choice.device;
  std::optional<Roofline> roofline;
  if (call.roofline) {
    files.on_roofline = [&](const Roofline& verdict) { roofline = verdict; };
  }
  const ReduceOutcome report = reduce_in_phases(std::move(files), planned, timeline);
  timeline.finish(call.trace);
  on_root(rank, [&] {
    Summary summary = summarise(call, rank, *planned, choice, report, timeline);
    if (roofline) {
      add_roofline(summary, *roofline, choice.device.kind());
    }
    printer.print(summary);
  });
  return exit_done;
}

void add_reduction_flags(Subcommand& command, ReduceCall& call) {
  ReduceFiles& files = call.files;
  command.add_path("--values", files.values,
                   "A row x of d numbers for each entity, CSV or .npy (default: its weight)");
  command.add_path(
      "--times", files.times,
      "Use x * W^T: W is m x d (.npy or CSV), or P x m x d with a matrix for each parent");
  command.add_choice("--op", files.op,
                     {{"sum", Op::sum}, {"min", Op::min}, {"max", Op::max}, {"mean", Op::mean}},
                     "How to combine rows (default sum)");
  command.add_choice("--over", files.over,
                     {{"children", Over::children}, {"subtree", Over::subtree}},
                     "A parent's children (the default), or itself and all its descendants");
  add_device_flag(command, call.device);
  command.add_choice("--gemm", files.gemm,
                     {{"reproducible", GemmMode::reproducible}, {"vendor", GemmMode::vendor}},
                     "Equal bits everywhere (the default), or OpenBLAS or cuBLAS");
  command.add_path("-o,--output", files.output, "Write the result as CSV, or as .npy by its name");
  add_raw_ids_flag(command, files.raw_ids);
  command.add_switch(
      "--roofline", call.roofline,
      "Then measure the ranks, and say if memory, arithmetic or communication is the limit");
}

}  // namespace

void add_reduce_command(Program& program, const Rank& rank) {
  Subcommand& command = program.add_command(
      "reduce", "Combine the values of each parent's children or subtree", reduce_footer);
  const auto call = std::make_shared<ReduceCall>();
  add_reduction_flags(command, *call);
  add_plan_flags(command, *call);
  command.run = [call, &rank] { return run_reduce(*call, rank); };
}

}  // namespace kinplace::app
