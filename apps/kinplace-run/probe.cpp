#include "probe.hpp"

#include <string>

#include <CLI/CLI.hpp>

#include "common/choice.hpp"
#include "common/outputs.hpp"
#include "probe_summary.hpp"
#include "timeline.hpp"

namespace kinplace::app {
namespace {

constexpr const char* probe_footer = R"(Examples:
  mpirun -n 64 kinplace-run probe -o machine.csv
  mpirun -n 64 kinplace-run reduce cells.csv --machine machine.csv -o sums.csv

Start it as you will start the job: on the same hosts, with the same ranks, binding and threads.
It warns of a slow node, of ranks that share cores, and of a BLAS far below the CPU's ability.)";

/// Collective.
Probe probe_in_phases(ProbeOptions options, Timeline& timeline) {
  std::optional<Timeline::Phase> running;
  options.on_step = [&](std::string_view step) { running.emplace(timeline, std::string(step)); };
  return probe_ranks(MPI_COMM_WORLD, options);
}

}  // namespace

void add_probe_command(CLI::App& program, ProbeCall& call) {
  CLI::App& command =
      *program.add_subcommand("probe", "Measure the ranks, and write a machine file for them");
  ProbeOptions& options = call.options;
  add_path(command, "-o,--output", options.output, "Write the machine CSV that --machine reads");
  add_choice(command, "--device", options.device,
             {{"auto", std::nullopt}, {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}},
             "What the speeds follow (default auto: GPUs if every rank has one)");
  add_measuring_flags(command, options.seconds, options.threads, call.json);
  add_trace_flag(command, call.trace);
  command.footer(probe_footer);
}

void run_probe(const ProbeCall& call, const Rank& rank) {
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
}

}  // namespace kinplace::app
