#include "export/runner_command.hpp"

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

namespace kinplace::app {
namespace {

/// Returns the kinplace-run beside this program if there is one, since a job's PATH may differ.
std::string runner_path() {
  std::error_code error;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("kinplace-run");
  return std::filesystem::exists(beside, error) ? beside.native() : "kinplace-run";
}

/// Returns `path` as an argument for a later process. Throws InputError if it is a stream.
std::string reusable_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::string& text = path.native();
  if (text == "-" || text == "/dev/stdin" || text.starts_with("/dev/fd/") ||
      text.starts_with("/proc/self/") || std::filesystem::is_fifo(path, error)) {
    throw InputError(fmt::format(
        "the script would have to read {} again, which is a stream; save it as a file", text));
  }
  return text.starts_with('-') ? "./" + text : text;
}

}  // namespace

std::vector<std::string> runner_command(const OfflineCall& call, const char* subcommand) {
  const ReadOptions& layout = call.input.layout;
  std::vector<std::string> words{runner_path(), subcommand, reusable_path(call.input.path)};
  const auto add = [&words](std::string_view flag, const std::string& value) {
    if (!value.empty()) {
      words.emplace_back(flag);
      words.push_back(value);
    }
  };
  add("--plan", reusable_path(call.plan));
  add("--machine", reusable_path(*call.machine.path));
  add("--constraints", reusable_path(call.input.constraints.value_or("")));
  add("--weights", reusable_path(call.input.weights.value_or("")));
  add("--format", layout.format);
  add("--id-column", layout.id_column);
  add("--parent-column", layout.parent_column);
  add("--weight-column", layout.weight_column);
  for (const std::string& name : layout.further_weight_columns) {
    add("--weight-column", name);
  }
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
  add("--min-load", options.min_load > 0 ? fmt::format("{}", options.min_load) : "");
  words.insert(words.end(), options.connected ? 1 : 0, "--connected");
  return words;
}

}  // namespace kinplace::app
