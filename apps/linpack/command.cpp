#include "linpack/command.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "common/mpi/device_choice.hpp"
#include "common/mpi/timeline.hpp"
#include "common/outputs.hpp"
#include "linpack/run_linpack.hpp"

namespace kinplace::app {
namespace {

struct LinpackCall {
  LinpackOptions options{};
  std::optional<DeviceKind> device{};
  int threads = 0;
  std::optional<std::filesystem::path> trace{};
  bool json = false;
};

constexpr const char* linpack_footer = R"(Examples:
  mpirun -n 4 kinplace-run linpack --n 20000
  mpirun -n 6 kinplace-run linpack --n 20000 --nb 256 --grid 2x3 --json
  mpirun -n 96 kinplace-run linpack HPL.dat

It prints HPL's result and residual lines, and exits with 1 if a residual fails.)";

void set_grid(LinpackSizes& sizes, const std::string& text) {
  const char* end = text.data() + text.size();
  const char* cross = std::from_chars(text.data(), end, sizes.p).ptr;
  if (cross == end || (*cross != 'x' && *cross != 'X') ||
      std::from_chars(cross + 1, end, sizes.q).ptr != end || std::min(sizes.p, sizes.q) < 1) {
    throw UsageError("--grid", "rows and columns of ranks, such as 2x3", text);
  }
}

void add_problem_flags(Subcommand& command, LinpackOptions& options) {
  constexpr const char* count = "a whole number of 1 or more";
  LinpackSizes& sizes = options.sizes;
  const Flag file = command.add_path("HPL.dat", options.hpl_file, "HPL's input file", "");
  command.add_number("--n", "N", sizes.n, 1, count, "The number of equations, instead of a file")
      .excludes(file);
  command
      .add_number("--nb", "N", sizes.block, 1, count,
                  "The block size (default: by N and the device)")
      .excludes(file);
  command
      .add("--grid", "PxQ", "The grid of ranks (default: all of them)",
           [&sizes](const std::string& text) { set_grid(sizes, text); })
      .excludes(file);
  command.check_flags([&options] {
    if (!options.hpl_file && options.sizes.n == 0) {
      throw UsageError("an HPL.dat is required, or else --n");
    }
  });
}

/// Collective. Runs the benchmark, and records each of its steps on the timeline.
std::vector<LinpackRun> linpack_in_phases(const LinpackCall& call, const Rank& rank,
                                          DeviceChoice& choice, Timeline& timeline) {
  const bool is_stdout_taken = call.trace && is_standard_output(*call.trace);
  std::optional<Timeline::Phase> running;
  LinpackOptions options = call.options;
  options.on_step = [&](std::string_view step) {
    running.reset();
    if (!step.empty()) {
      running.emplace(timeline, std::string(step));
    }
  };
  options.on_warning = [&](const std::string& text) { rank.console.warn(text); };
  options.on_lines = [&](std::string_view lines, bool is_for_stderr) {
    if (is_for_stderr || is_stdout_taken) {
      rank.console.note(lines);
    } else if (!call.json) {
      print(lines);
    }
  };
  return run_linpack(
      MPI_COMM_WORLD, [&](const Workload& work) { return choice.choose_for(work); }, options);
}

Summary summarise_run(const LinpackRun& run) {
  Summary part = Summary::part();
  part.add_count("n", run.sizes.n);
  part.add_count("nb", run.sizes.block);
  part.add_count("p", run.sizes.p);
  part.add_count("q", run.sizes.q);
  part.add_number("seconds", run.seconds);
  part.add_number("gflops", run.gflops);
  part.add_number("residual", run.residual);
  part.add_truth("passed", run.passed);
  return part;
}

Summary summarise_runs(const std::vector<LinpackRun>& runs, const Rank& rank,
                       const DeviceChoice& choice, const Timeline& timeline) {
  std::vector<Summary> parts(runs.size());
  std::ranges::transform(runs, parts.begin(), summarise_run);
  Summary summary;
  summary.add_parts("runs", parts);
  summary.add_count("ranks", rank.count);
  summary.add_text("device", choice.name());
  const auto rate = [](const LinpackRun& run) { return run.passed ? run.gflops : 0; };
  if (const LinpackRun best = std::ranges::max(runs, {}, rate); best.passed) {
    summary.add_line(
        "best", fmt::format("{:.4g} GFLOP/s, at N = {} and NB = {} on the {}x{} grid", best.gflops,
                            best.sizes.n, best.sizes.block, best.sizes.p, best.sizes.q));
  }
  summary.add_line("device", choice.description());
  summary.add_times(timeline.phases().times());
  timeline.add_ranks_to(summary);
  return summary;
}

ExitCode run_linpack_command(const LinpackCall& call, const Rank& rank) {
  on_root(rank, [&] {
    require_usable_trace(call.trace, {call.options.hpl_file.value_or("")}, call.json);
  });
  const SummaryPrinter printer(rank.console, call.json, call.trace);
  Timeline timeline(rank);
  DeviceChoice choice(call.device, call.threads, timeline);
  const std::vector<LinpackRun> runs = linpack_in_phases(call, rank, choice, timeline);
  timeline.finish(call.trace);
  const auto failed = std::ranges::count(runs, false, &LinpackRun::passed);
  on_root(rank, [&] {
    printer.print(summarise_runs(runs, rank, choice, timeline));
    if (failed > 0) {
      rank.console.error(fmt::format("the residual is not below the threshold in {} of {}", failed,
                                     counted(std::ssize(runs), "run", "runs")));
    }
  });
  return failed > 0 ? exit_failed : exit_done;
}

}  // namespace

void add_linpack_command(Program& program, const Rank& rank) {
  Subcommand& command = program.add_command(
      "linpack", "Time the solving of a dense linear system, as HPL does", linpack_footer);
  const auto call = std::make_shared<LinpackCall>();
  add_problem_flags(command, call->options);
  add_device_flag(command, call->device);
  add_threads_flag(command, call->threads);
  add_json_flag(command, call->json);
  add_trace_flag(command, call->trace);
  command.run = [call, &rank] { return run_linpack_command(*call, rank); };
}

}  // namespace kinplace::app
