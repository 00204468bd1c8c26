#include "linpack.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "common/choice.hpp"
#include "common/outputs.hpp"
#include "device_choice.hpp"
#include "timeline.hpp"

namespace kinplace::app {
namespace {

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
    throw CLI::ValidationError(
        fmt::format("--grid takes rows and columns of ranks, such as 2x3, not '{}'", text));
  }
}

void add_problem_flags(CLI::App& command, LinpackOptions& options) {
  LinpackSizes& sizes = options.sizes;
  CLI::Option* file =
      add_path(command, "HPL.dat", options.hpl_file, "HPL's input file")->type_name("");
  add_count(command, "--n", sizes.n, "The number of equations, instead of a file")->excludes(file);
  add_count(command, "--nb", sizes.block, "The block size (default: by N and the device)")
      ->excludes(file);
  command
      .add_option_function<std::string>(
          "--grid", [&sizes](const std::string& text) { set_grid(sizes, text); },
          "The grid of ranks (default: all of them)")
      ->type_name("PxQ")
      ->excludes(file);
  command.callback([&options] {
    if (!options.hpl_file && options.sizes.n == 0) {
      throw CLI::ValidationError("an HPL.dat is required, or else --n");
    }
  });
}

/// Collective.
std::vector<LinpackRun> linpack_in_phases(const LinpackCall& call, const Rank& rank,
                                          const Device& device, Timeline& timeline) {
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
  return run_linpack(MPI_COMM_WORLD, device, options);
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

}  // namespace

void add_linpack_command(CLI::App& program, LinpackCall& call) {
  CLI::App& command =
      *program.add_subcommand("linpack", "Time the solving of a dense linear system, as HPL does");
  add_problem_flags(command, call.options);
  add_choice(command, "--device", call.device,
             {{"auto", std::nullopt}, {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}},
             "Where to compute (default auto: a GPU if every rank has one)");
  add_rank_flags(command, call.threads, call.json);
  add_trace_flag(command, call.trace);
  command.footer(linpack_footer);
}

ExitCode run_linpack_command(const LinpackCall& call, const Rank& rank) {
  on_root(rank, [&] {
    require_usable_trace(call.trace, {call.options.hpl_file.value_or("")}, call.json);
  });
  const SummaryPrinter printer(rank.console, call.json, call.trace);
  const DeviceChoice choice = choose_device(call.device, call.threads);
  Timeline timeline(rank);
  const std::vector<LinpackRun> runs = linpack_in_phases(call, rank, choice.device, timeline);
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

}  // namespace kinplace::app
