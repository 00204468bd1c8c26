#include "launch.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::app {
namespace {

/// A batch job may not have this one's PATH.
std::string runner_path() {
  std::error_code error;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("kinplace-run");
  return std::filesystem::exists(beside, error) ? beside.native() : "kinplace-run";
}

/// `path` as an argument of a later process.
std::string lasting(const std::filesystem::path& path) {
  std::error_code error;
  const std::string& text = path.native();
  if (text == "-" || text == "/dev/stdin" || text.starts_with("/dev/fd/") ||
      text.starts_with("/proc/self/") || std::filesystem::is_fifo(path, error)) {
    throw InputError(fmt::format(
        "the script would have to read {} again, which is a stream; save it as a file", text));
  }
  return text.starts_with('-') ? "./" + text : text;
}

std::vector<std::string> runner_command(const Call& call) {
  const ReadOptions& layout = call.input.layout;
  std::vector<std::string> words{runner_path(),
                                 holds_jobs(call.input.path, layout) ? "jobs" : "reduce",
                                 lasting(call.input.path)};
  const auto add = [&words](std::string_view flag, const std::string& value) {
    if (!value.empty()) {
      words.emplace_back(flag);
      words.push_back(value);
    }
  };
  add("--plan", lasting(call.plan));
  add("--machine", lasting(*call.machine.path));
  add("--constraints", lasting(call.input.constraints.value_or("")));
  add("--weights", lasting(call.input.weights.value_or("")));
  add("--format", layout.format);
  add("--id-column", layout.id_column);
  add("--parent-column", layout.parent_column);
  add("--weight-column", layout.weight_column);
  add("--parent-separator", layout.parent_separator);
  add("--encoding", layout.encoding);
  add("--decimal", layout.decimal == DecimalMark::point   ? "point"
                   : layout.decimal == DecimalMark::comma ? "comma"
                                                          : "");
  words.insert(words.end(), layout.literal ? 1 : 0, "--literal");
  const PlanOptions& options = call.flags.options;
  add("--objective", options.objective == Objective::traffic ? "traffic" : "");
  if (options.imbalance != PlanOptions{}.imbalance) {
    add("--imbalance", options.imbalance < 1 ? fmt::format("{}", options.imbalance)
                                             : fmt::format("{:.15g}%", 100 * options.imbalance));
  }
  return words;
}

std::string_view how_to_start(ExportFormat format) {
  switch (format) {
    case ExportFormat::rankfile:
      return "a rankfile for Open MPI";
    case ExportFormat::slurm:
      return "for sbatch";
    case ExportFormat::pbs:
      return "for qsub";
    case ExportFormat::dagman:
      break;
  }
  return "for condor_submit_dag in that file's folder";
}

}  // namespace

ExportOptions export_options(const Call& call) {
  ExportOptions options = call.exporting;
  options.input = call.input.path;
  options.reading = call.input.layout;
  const bool is_script =
      options.format == ExportFormat::slurm || options.format == ExportFormat::pbs;
  if (is_script && options.command.empty()) {
    options.command = runner_command(call);
  }
  return options;
}

void add_launch(const Call& call, std::int64_t wall_seconds, Summary& summary) {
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
  summary.add_line(
      "written", fmt::format("{}, {}", call.output->native(), how_to_start(call.exporting.format)));
}

}  // namespace kinplace::app
