#include "export/command.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "common/summary.hpp"
#include "export/export_plan.hpp"
#include "export/runner_command.hpp"

namespace kinplace::app {
namespace {

constexpr const char* export_footer = R"(Examples:
  kinplace export cells.csv plan.csv --machine nodes.csv --to rankfile -o ranks
  kinplace export steps.csv plan.csv --machine nodes.csv --to slurm --module R -o job.sh
  kinplace export cells.csv plan.csv --machine nodes.csv --to pbs -o job.sh -- ./simulate plan.csv
  kinplace export flow.dag plan.csv --machine nodes.csv --to dagman -o tied.dag

A script runs what follows -- on every rank. Without that it runs kinplace-run on this plan: jobs
for a hierarchy with commands or a DAGMan file, and otherwise reduce.)";

struct ExportCall : OfflineCall {
  ExportOptions exporting{};
};

/// Parses H:MM:SS. Shorter forms are refused, because schedulers disagree on 10 and 10:00.
std::int64_t seconds_in(const std::string& clock) {
  const std::size_t colon = clock.find_first_not_of("0123456789");
  std::string shape = clock.substr(std::min(colon, clock.size()));
  std::ranges::replace_if(shape, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
  if (colon == 0 || colon > 6 || shape != ":00:00" || clock[colon + 1] > '5' ||
      clock[colon + 4] > '5') {
    throw UsageError("--time", "H:MM:SS, such as 0:30:00 or 48:00:00", clock);
  }
  if (clock.find_first_not_of("0:") == std::string::npos) {
    throw UsageError("the wall time must be above 0");
  }
  return (std::stoll(clock) * 60 + std::stoll(clock.substr(colon + 1))) * 60 +
         std::stoll(clock.substr(colon + 4));
}

std::string_view how_to_start(const ExportOptions& options) {
  switch (options.format) {
    case ExportFormat::rankfile:
      if (options.is_unbound) {
        return "a rankfile for Open MPI; from version 5, give mpirun --prtemca "
               "hwloc_default_binding_policy none";
      }
      return options.cores > 0 ? "a rankfile for Open MPI"
                               : "a rankfile for Open MPI; ranks that share a host get one core "
                                 "each, or their --cores";
    case ExportFormat::slurm:
      return "for sbatch";
    case ExportFormat::pbs:
      return "for qsub";
    case ExportFormat::dagman:
      break;
  }
  return "for condor_submit_dag in that file's folder";
}

ExportOptions export_options(const ExportCall& call, const InputJobs& jobs) {
  ExportOptions options = call.exporting;
  options.input = call.input.path;
  options.reading = call.input.layout;
  const bool is_script =
      options.format == ExportFormat::slurm || options.format == ExportFormat::pbs;
  if (is_script && options.command.empty()) {
    options.command = runner_command(call, jobs.empty() ? "reduce" : "jobs");
    options.is_reduction = jobs.empty();
  }
  return options;
}

void add_launch(const ExportCall& call, std::int64_t wall_seconds, Summary& summary) {
  if (wall_seconds > 0) {
    summary.add_count("wall_seconds", wall_seconds);
    summary.add_line("wall time",
                     fmt::format("{}:{:02}:{:02}{}", wall_seconds / 3600, wall_seconds / 60 % 60,
                                 wall_seconds % 60,
                                 call.exporting.wall_seconds
                                     ? ""
                                     : fmt::format(", estimated at {} s for a weight of 1",
                                                   call.exporting.seconds_per_weight)));
  }
  summary.add_line("written",
                   fmt::format("{}, {}", call.output->native(), how_to_start(call.exporting)));
}

ExitCode run_export(const ExportCall& call, Console& console) {
  const PlanOptions& options = call.flags.options;
  const SummaryPrinter printer(console, call.flags.json, call.output);
  Phases phases(&console);
  const Inputs given = read_inputs(call, ".dag .sh", console, phases);
  const auto [reading, machine, hierarchy] = as_planned(call, given);
  const Plan plan =
      phases.run("read", [&] { return read_plan(call.plan, hierarchy, machine, reading); });
  const Score score =
      phases.run("score", [&] { return score_plan(hierarchy, machine, plan, options); });
  warn_of_limits(score, call.flags.strict, console);
  enforce_verdict(score, call.flags.strict);
  const ExportFormat format = call.exporting.format;
  const InputJobs jobs = format == ExportFormat::rankfile
                             ? InputJobs{}
                             : read_input_jobs(call.input.path, reading, hierarchy, true);
  ExportOptions exporting = export_options(call, jobs);
  exporting.on_warning = [&console](const std::string& warning) { console.warn(warning); };
  const std::int64_t wall_seconds = phases.run("write", [&] {
    return export_plan(*call.output, given.hierarchy,
                       format == ExportFormat::dagman ? machine : given.machine, plan, jobs,
                       exporting);
  });

  Summary summary;
  summary.add_score(hierarchy, machine, options.objective, score);
  summary.add_times(phases.times());
  add_launch(call, wall_seconds, summary);
  printer.print(summary);
  return exit_done;
}

void add_export_flags(Subcommand& command, ExportOptions& options) {
  using enum ExportFormat;
  command
      .add_choice("--to", options.format,
                  {{"rankfile", rankfile}, {"slurm", slurm}, {"pbs", pbs}, {"dagman", dagman}},
                  "For mpirun, sbatch, qsub or condor_submit_dag")
      .required();
  command.add_number("--cores", "N", options.cores, 1, "a count of 1 or more",
                     "Cores for each rank");
  command.add_switch("--unbound", options.is_unbound,
                     "In a rankfile, let every rank use its whole host");
  constexpr const char* scripts = "For slurm and pbs";
  command.add_text("--queue", "NAME", options.queue, "The queue or partition").group(scripts);
  command
      .add_repeated("--module", "NAME", options.modules, "A module to load; repeat it for several")
      .group(scripts);
  Flag time =
      command.add("--time", "H:MM:SS", "The wall time (default: estimated from the plan)",
                  [&options](const std::string& text) { options.wall_seconds = seconds_in(text); });
  command
      .add_number("--seconds-per-weight", "SECONDS", options.seconds_per_weight, 0,
                  "a number of 0 or more",
                  "For that estimate: the time of a weight of 1 on the fastest node (default 1)")
      .excludes(time.group(scripts))
      .group(scripts);
  command.trailing_words = &options.command;
}

}  // namespace

void add_export_command(Program& program, Console& console) {
  Subcommand& command = program.add_command(
      "export", "Write the file that starts work on the planned hosts", export_footer);
  const auto call = std::make_shared<ExportCall>();
  add_input_flags(command, call->input);
  add_machine_flag(command, call->machine).required();
  add_given_plan(command, *call);
  command.add_path("-o,--output", call->output, "The file to write").required();
  add_export_flags(command, call->exporting);
  command.run = [call, &console] { return run_export(*call, console); };
}

}  // namespace kinplace::app
