#include "probe/command.hpp"

#include <string>

#include "common/mpi/device_choice.hpp"
#include "common/mpi/timeline.hpp"
#include "common/outputs.hpp"
#include "probe/results.hpp"
#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

struct ProbeCall {
  ProbeOptions options{};
  std::optional<std::filesystem::path> trace{};
  bool json = false;
};

constexpr const char* probe_footer = R"(Examples:
  mpirun -n 64 kinplace-run probe -o machine.csv
  mpirun -n 64 kinplace-run reduce cells.csv --machine machine.csv -o sums.csv

Start it as you will start the job: on the same hosts, with the same ranks, binding and threads.
It warns of a slow node, of ranks that share cores, and of a BLAS far below the CPU's ability.)";

/// Collective. Runs the probe, and records each of its steps on the timeline.
Probe probe_in_phases(ProbeOptions options, Timeline& timeline) {
  std::optional<Timeline::Phase> running;
  options.on_step = [&](std::string_view step) { running.emplace(timeline, std::string(step)); };
  return probe_ranks(MPI_COMM_WORLD, options);
}

ExitCode run_probe(const ProbeCall& call, const Rank& rank) {
  const auto& output = call.options.output;
  on_root(rank, [&] {
    if (output) {
      require_usable_output(*output, {}, call.json);
      require_format(*output, ".csv");
    }
    require_usable_trace(call.trace, {output.value_or("")}, call.json);
  });
  const SummaryPrinter printer(rank.console, call.json,
                               call.trace && is_standard_output(*call.trace) ? call.trace : output);
  Timeline timeline(rank);
  const Probe probe = probe_in_phases(call.options, timeline);
  timeline.finish(call.trace);
  on_root(rank, [&] {
    Summary summary = summarise_probe(probe);
    summary.add_times(timeline.phases().times());
    summary.add_line("machine", output ? output->native() : "not saved; add -o MACHINE.csv");
    for (const ProbeFinding& finding : probe.findings) {
      rank.console.warn(finding.message);
    }
    printer.print(summary);
  });
  return exit_done;
}

}  // namespace

void add_probe_command(Program& program, const Rank& rank) {
  Subcommand& command = program.add_command(
      "probe", "Measure the ranks, and write a machine file for them", probe_footer);
  const auto call = std::make_shared<ProbeCall>();
  ProbeOptions& options = call->options;
  command.add_path("-o,--output", options.output, "Write the machine CSV that --machine reads");
  add_device_flag(command, options.device,
                  "What the speeds follow (default auto: GPUs if every rank has one)");
  command.add_number("--seconds", "S", options.seconds, 0.01, "a number from 0.01 to 3600",
                     "How long to load the CPUs (default 2.5); longer is steadier", 3600.0);
  add_threads_flag(command, options.threads);
  add_json_flag(command, call->json);
  add_trace_flag(command, call->trace);
  command.run = [call, &rank] { return run_probe(*call, rank); };
}

}  // namespace kinplace::app
