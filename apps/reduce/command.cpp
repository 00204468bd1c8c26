#include "reduce/command.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/runtime/roll_up.hpp>

#include "common/mpi/device_choice.hpp"
#include "common/mpi/planning.hpp"
#include "common/outputs.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"
#include "reduce/roofline.hpp"

namespace kinplace::app {
namespace {

constexpr const char* reduce_footer = R"(Examples:
  mpirun -n 4 kinplace-run reduce cells.csv -o sums.csv
  mpirun -n 4 kinplace-run reduce cells.csv --values x.csv --op max --plan plan.csv --json
  mpirun -n 4 kinplace-run reduce terms.obo --values counts.csv --over subtree --rows all -o y.csv
  mpirun -n 64 kinplace-run reduce cells.csv --values x.npy --times w.npy -o y.npy

Missing rows and empty cells of the values are skipped. Sums are exact and rounded once, so the
result has the same bits for any plan, number of ranks and device, unless --gemm is vendor. Without
--effort, --objective or --plan, the cheapest planning that the work repays is chosen.)";

struct ReduceCall : PlanCall {
  std::optional<std::filesystem::path> values{};
  std::optional<std::filesystem::path> times{};
  std::optional<std::filesystem::path> output{};
  std::optional<DeviceKind> device{};
  RollUpOptions options{};
  bool raw_ids = false;
  bool roofline = false;
  /// Whether the user named an effort or an objective.
  bool asks_for_planner = false;
};

/// How the entities were placed, as a JSON value and as a line of the summary.
struct Planning {
  std::string key;
  std::string line;
};

/// Collective.
DistributedHierarchy read_families(const ReduceCall& call, ReadOptions reading) {
  reading.sums_weights = !call.values && !call.input.weights;
  return amended(call.options.over == Over::upward
                     ? read_hierarchy_with_quantities(MPI_COMM_WORLD, call.input.path, reading)
                     : read_hierarchy(MPI_COMM_WORLD, call.input.path, reading),
                 call.input, reading);
}

/// Collective. Plans in the cheapest way that holds the constraints and limits, and that no search
/// would repay. Returns the words for what it chose.
Planning plan_cheaply(const ReduceCall& call, PlannedBlocks& planned, Timeline& timeline) {
  planned.place(timeline, [&] { return cut_in_order(planned.hierarchy, planned.machine); });
  const Score& score = planned.score;
  const bool leaves_ranks_idle =
      score.empty_nodes >
      std::max<Index>(planned.machine.node_count() - planned.hierarchy.entity_count(), 0);
  const bool is_valid = score.balanced && score.broken_constraint.empty() &&
                        score.disconnection.empty() && !leaves_ranks_idle;
  if (is_valid && !timeline.run("plan", [&] {
        return planning_pays(planned.hierarchy, score, call.options.over, call.values.value_or(""),
                             call.times.value_or(""));
      })) {
    return {"file_order", "the file's order, cut by weight; a search would not repay its time"};
  }
  planned.options.objective = Objective::traffic;
  planned.place(timeline, [&] { return planned.search(); });
  return {"fast", is_valid
                      ? "a fast search for the least traffic, which the work repays"
                      : "a fast search, since the file's order misses a constraint or a limit"};
}

/// Collective.
Planning place_entities(const ReduceCall& call, PlannedBlocks& planned, const ReadOptions& reading,
                        Timeline& timeline) {
  if (call.plan) {
    planned.place(timeline, [&] { return planned.read(*call.plan, reading); });
    return {"given", "the plan in " + call.plan->native()};
  }
  if (!call.asks_for_planner) {
    planned.options.effort = Effort::fast;
    return plan_cheaply(call, planned, timeline);
  }
  planned.place(timeline, [&] { return planned.search(); });
  const Effort effort = planned.options.effort;
  const char* name = effort == Effort::fast ? "fast" : effort == Effort::best ? "best" : "default";
  return {name, fmt::format("a search at the effort '{}', as asked", name)};
}

/// What a roll-up leaves for the summary.
struct Outcome {
  Planning planning{};
  ReduceReport report{};  ///< Its times are this rank's own, and its count is that of all ranks.
  std::int64_t values_missing = 0;
  std::int64_t marked_ids = 0;
  RankWork work{};
};

/// Estimates what a GPU could take over: all of a reduction to parents or of a sweep, and the
/// products of one over subtrees. A sweep needs all its rows on the card at once.
Workload workload_of(const RollUpOptions& options, const Values& values, Index parents) {
  const Matrices* times = options.times;
  if (options.over == Over::subtree && times == nullptr) {
    return {};
  }
  const auto rows = static_cast<double>(values.cells.rows());
  const auto in = static_cast<double>(values.cells.cols());
  const double out = times != nullptr ? static_cast<double>(times->rows) : in;
  const double matrices =
      times != nullptr ? static_cast<double>(times->elements.elements().size()) : 0;
  const double results = options.over == Over::children ? static_cast<double>(parents) : rows;
  return {.operations = rows * out * (times != nullptr ? 2 * in : 1),
          .bytes_moved = sizeof(double) * (rows * in + matrices + results * out),
          .bytes_held = options.over == Over::upward ? sizeof(double) * (rows * in + matrices) : 0};
}

/// Collective. Distributes the entities, loads the values, rolls them up and writes the result.
void roll_up_files(const ReduceCall& call, PlannedBlocks& planned, const ReadOptions& reading,
                   DeviceChoice& choice, Timeline& timeline, Outcome& outcome) {
  const DistributedHierarchy& hierarchy = planned.hierarchy;
  Distribution distribution = timeline.run(
      "distribute", [&] { return Distribution(hierarchy, std::exchange(planned.plan, {})); });
  if (call.options.rows == ResultRows::parents &&
      hierarchy.comm().combine(std::ssize(distribution.parents()), MPI_MAX) == 0 &&
      hierarchy.comm().is_root()) {
    reading.on_warning(call.input.path + ": no entity has a parent, so the result has no rows");
  }
  RollUpOptions options = call.options;
  Values values;
  Matrices matrices;
  std::vector<double> quantities;
  timeline.run("load", [&] {
    values = call.values ? read_values(*call.values, hierarchy, distribution, reading, options.over)
                         : weights_as_values(hierarchy, distribution);
    if (call.times) {
      matrices = read_matrices(*call.times, hierarchy, distribution, values, reading);
      options.times = &matrices;
    }
    if (options.over == Over::upward) {
      options.quantities = quantities = link_quantities(hierarchy, distribution);
    }
  });
  distribution.set_device(
      choice.choose_for(workload_of(options, values, std::ssize(distribution.parents()))));
  const Index width = values.cells.cols();
  const RollUp result = timeline.run("reduce", [&] {
    hierarchy.comm().together([&] { matrices.elements.pin(choice.device()); });
    return roll_up(distribution, std::move(values), options);
  });
  choice.confirm();
  outcome.report = result.report;
  outcome.values_missing = result.values_missing;
  outcome.work = count_work(result, width, options.times);
  matrices = {};
  if (call.output) {
    outcome.marked_ids = timeline.run("write", [&] {
      return write_roll_up(*call.output, hierarchy, distribution, result,
                           {.raw_ids = call.raw_ids});
    });
  }
}

/// Collective. Turns each rank's own figures into those of the whole job: `compute_seconds` is the
/// slowest rank's, and `exchange_seconds` is the rest of the reduction's time.
void merge_reports(const Communicator& comm, ReduceReport& report) {
  report.partials_sent = comm.combine(report.partials_sent, MPI_SUM);
  const double end = comm.combine(report.compute_seconds + report.exchange_seconds, MPI_MAX);
  report.compute_seconds = comm.combine(report.compute_seconds, MPI_MAX);
  report.exchange_seconds = end - report.compute_seconds;
}

/// Returns the phases' times, with `reduce` split into `compute` and `exchange`. What it spent on
/// arranging rows and building patterns counts as loading.
std::vector<PhaseTime> phase_times(const Phases& phases, const ReduceReport& report) {
  std::vector<PhaseTime> times = phases.times();
  const auto step = std::ranges::find(times, "reduce", &PhaseTime::name);
  std::ranges::find(times, "load", &PhaseTime::name)->seconds +=
      std::max(step->seconds - report.compute_seconds - report.exchange_seconds, 0.0);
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

Summary summarise(const ReduceCall& call, const Rank& rank, const PlannedBlocks& planned,
                  const DeviceChoice& choice, const Outcome& outcome, const Timeline& timeline) {
  const ReduceReport& report = outcome.report;
  Summary summary;
  summary.add_score(planned.hierarchy, planned.machine, planned.options.objective, planned.score);
  summary.add_text("planning", outcome.planning.key);
  summary.add_count("ranks", rank.count);
  summary.add_text("device", choice.name());
  summary.add_numbers("total", report.total);
  summary.add_count("values_missing", outcome.values_missing);
  summary.add_count("partials_sent", report.partials_sent);
  summary.add_line("planning", outcome.planning.line);
  summary.add_line("device", choice.description());
  summary.add_line(
      "sent", fmt::format("{} between {}", counted(report.partials_sent, "partial", "partials"),
                          counted(rank.count, "rank", "ranks")));
  if (outcome.values_missing > 0) {
    summary.add_line("missing",
                     counted(outcome.values_missing, "cell has", "cells have") + " no value");
  }
  summary.add_line("total", describe_total(report.total));
  summary.add_times(phase_times(timeline.phases(), report));
  timeline.add_ranks_to(summary);
  summary.add_marked_ids(outcome.marked_ids);
  summary.add_line("result", call.output ? call.output->native() : "not saved; add -o RESULT.csv");
  return summary;
}

ExitCode run_reduce(const ReduceCall& call, const Rank& rank) {
  on_root(rank, [&] {
    check_paths(call, {call.values.value_or(""), call.times.value_or("")}, call.output);
    require_format(call.output.value_or(""), ".csv .tsv .npy");
  });
  const bool traces_to_stdout = call.trace && is_standard_output(*call.trace);
  const SummaryPrinter printer(rank.console, call.flags.json,
                               traces_to_stdout ? call.trace : call.output);
  const ReadOptions reading = read_options(call.input, rank.console, call.flags.options.threads,
                                           {call.output.value_or(""), call.trace.value_or("")});
  Timeline timeline(rank);
  DeviceChoice choice(call.device, call.flags.options.threads, timeline);
  PlannedBlocks planned = timeline.run("read", [&] {
    return PlannedBlocks{
        with_node_per_rank(machine_on_all_ranks(call.machine, rank, reading), rank),
        read_families(call, reading), call.flags.options};
  });
  Outcome outcome{place_entities(call, planned, reading, timeline)};
  planned.judge(rank, call.flags.strict);
  roll_up_files(call, planned, reading, choice, timeline, outcome);
  const Communicator& comm = planned.hierarchy.comm();
  merge_reports(comm, outcome.report);
  std::optional<Roofline> roofline;
  if (comm.broadcast(call.roofline)) {
    roofline = timeline.run("roofline",
                            [&] { return measure_roofline(comm, choice.device(), outcome.work); });
  }
  timeline.finish(call.trace);
  on_root(rank, [&] {
    Summary summary = summarise(call, rank, planned, choice, outcome, timeline);
    if (roofline) {
      add_roofline(summary, *roofline, choice.device().kind());
    }
    printer.print(summary);
  });
  return exit_done;
}

void add_reduction_flags(Subcommand& command, ReduceCall& call) {
  RollUpOptions& options = call.options;
  command.add_path("--values", call.values,
                   "A row x of d numbers for some or all entities, CSV or .npy (default: weights)");
  command.add_path(
      "--times", call.times,
      "Use x * W^T: W is m x d (.npy or CSV), or P x m x d with a matrix for each parent");
  command.add_choice("--op", options.op,
                     {{"sum", Op::sum}, {"min", Op::min}, {"max", Op::max}, {"mean", Op::mean}},
                     "How to combine rows (default sum)");
  command.add_choice(
      "--over", options.over,
      {{"children", Over::children}, {"subtree", Over::subtree}, {"upward", Over::upward}},
      "An entity's children (the default); itself and each descendant once; or itself and each "
      "child's result times the link's quantity");
  command.add_choice("--rows", options.rows,
                     {{"parents", ResultRows::parents}, {"all", ResultRows::all}},
                     "Which entities get a row in the result (default parents)");
  add_device_flag(command, call.device);
  command.add_choice("--gemm", options.gemm,
                     {{"reproducible", GemmMode::reproducible}, {"vendor", GemmMode::vendor}},
                     "Equal bits everywhere (the default), or OpenBLAS or cuBLAS");
  command.add_path("-o,--output", call.output, "Write the result as CSV, or as .npy by its name");
  add_raw_ids_flag(command, call.raw_ids);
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
  command.run = [call, &command, &rank] {
    call->asks_for_planner = command.is_given("--effort") || command.is_given("--objective");
    return run_reduce(*call, rank);
  };
}

}  // namespace kinplace::app
