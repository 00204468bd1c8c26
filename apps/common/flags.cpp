#include "common/flags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "common/choice.hpp"

namespace kinplace::app {
namespace {

/// CLI11's own conversion reads 010 as eight, -1 as a large seed, and 0.03 by way of long double.
template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& flag, Number& value, Number least,
                        const std::string& expected, const std::string& help,
                        Number most = std::numeric_limits<Number>::max()) {
  const auto convert = [&value, flag, least, most, expected](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc{} || result.ptr != end || !std::isfinite(value) || value < least ||
        value > most) {
      throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", flag, expected, text));
    }
  };
  return command.add_option_function<std::string>(flag, convert, help);
}

/// Takes 0.05 or 5%. Unless it `is_share` of a whole, it may pass 1, but only as a percentage: a
/// bare 5 is likely meant as 5%, and 1.03, as METIS writes it, as 3%.
CLI::Option* add_fraction(CLI::App& command, const std::string& flag, double& value, bool is_share,
                          const std::string& help) {
  const auto convert = [&value, flag, is_share](const std::string& text) {
    const bool is_percent = text.ends_with('%');
    const std::string number = is_percent ? text.substr(0, text.size() - 1) + "e-2" : text;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (error != std::errc{} || end != number.data() + number.size() || !std::isfinite(value) ||
        value < 0 || (is_share && value > 1)) {
      throw CLI::ValidationError(fmt::format("{} takes a fraction {}, such as 0.1 or 10%, not '{}'",
                                             flag, is_share ? "from 0 to 1" : "of 0 or more",
                                             text));
    }
    if (!is_share && !is_percent && value >= 1) {
      throw CLI::ValidationError(fmt::format(
          "{0} {1} may mean {2:g}% or {3:g}%; write the one that you mean, as in {0} {2:g}%", flag,
          text, value > 1 && value < 2 ? 100 * (value - 1) : value, 100 * value));
    }
  };
  return command.add_option_function<std::string>(flag, convert, help)->type_name("FRACTION");
}

/// Only H:MM:SS, because schedulers disagree on what 10 and 10:00 mean.
std::int64_t seconds_in(const std::string& clock) {
  const std::size_t colon = clock.find_first_not_of("0123456789");
  std::string shape = clock.substr(std::min(colon, clock.size()));
  std::ranges::replace_if(shape, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
  if (colon == 0 || colon > 6 || shape != ":00:00" || clock[colon + 1] > '5' ||
      clock[colon + 4] > '5') {
    throw CLI::ValidationError(
        fmt::format("--time takes H:MM:SS, such as 0:30:00 or 48:00:00, not '{}'", clock));
  }
  return (std::stoll(clock) * 60 + std::stoll(clock.substr(colon + 1))) * 60 +
         std::stoll(clock.substr(colon + 4));
}

/// CLI11 names a missing argument first, though a misspelt one is the likelier cause.
std::string describe_mistake(const CLI::App& program, const CLI::ParseError& error) {
  const auto commands = program.get_subcommands();
  const std::string called =
      program.get_name() + (commands.empty() ? "" : " " + commands.front()->get_name());
  const std::vector<std::string> unknown = program.remaining(true);
  std::string cause = error.what();
  if (!unknown.empty()) {
    const bool is_command = commands.empty() && !unknown.front().starts_with('-');
    cause = fmt::format("unknown {} '{}'", is_command ? "command" : "argument", unknown.front());
  } else if (commands.empty()) {
    cause = "a command is required";
  }
  return fmt::format("{}; see '{} --help'", cause, called);
}

}  // namespace

CLI::Option* add_path(CLI::App& command, const std::string& flag,
                      std::optional<std::filesystem::path>& path, const std::string& help) {
  const auto set = [&path](const std::string& text) { path = text; };
  return command.add_option_function<std::string>(flag, set, help)->type_name("FILE");
}

CLI::Option* add_count(CLI::App& command, const std::string& flag, std::int64_t& count,
                       const std::string& help) {
  return add_number(command, flag, count, std::int64_t{1}, "a whole number of 1 or more", help)
      ->type_name("N");
}

void add_input_flags(CLI::App& command, InputFlags& input) {
  command
      .add_option("INPUT", input.path,
                  "Hierarchy, in a format that its name or content tells; plain, gzip or xz")
      ->type_name("")
      ->required();
  add_path(command, "--constraints", input.constraints,
           "CSV with id and any of pin, together, apart, needs and memory");
  add_path(command, "--weights", input.weights,
           "Take the weights from the run times in a journal of kinplace-run jobs");
  const auto add = [&](const std::string& flag, std::string& value, const std::string& help) {
    command.add_option(flag, value, help)->type_name("NAME")->group("Reading INPUT");
  };
  add("--format", input.layout.format, "Its format, where neither name nor content tells");
  add("--id-column", input.layout.id_column, "The header of the column of ids");
  add("--parent-column", input.layout.parent_column, "The header of the column of parents");
  add("--weight-column", input.layout.weight_column,
      "The header of the column of weights, or none");
  command
      .add_option("--parent-separator", input.layout.parent_separator,
                  "What stands between several parents in one cell")
      ->type_name("TEXT")
      ->group("Reading INPUT");
  constexpr const char* all_files = "Reading every file";
  command
      .add_option("--encoding", input.layout.encoding,
                  "Their encoding, such as cp1252 or utf-16 (default UTF-8)")
      ->type_name("NAME")
      ->group(all_files);
  add_choice(command, "--decimal", input.layout.decimal,
             {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}},
             "The decimal mark, where a file's numbers do not show it")
      ->group(all_files);
  command
      .add_flag("--literal", input.layout.literal,
                "Take every row and cell as written, and raise no doubts")
      ->group(all_files);
}

void add_raw_ids_flag(CLI::App& command, bool& raw_ids) {
  command.add_flag("--raw-ids", raw_ids,
                   "Write no apostrophe before ids that a spreadsheet would run");
}

void add_score_flags(CLI::App& command, PlanFlags& flags) {
  add_choice(command, "--objective", flags.options.objective,
             {{"siblings", Objective::siblings}, {"traffic", Objective::traffic}},
             "Fewest splits, then strays (siblings, the default), or their least sum");
  add_fraction(command, "--imbalance", flags.options.imbalance, false,
               "How far a node's load may exceed its share (default 0.03, or 3%)");
  command.add_flag("--strict", flags.strict, "Exit with 3 if the plan misses its limits");
  add_number(command, "--threads", flags.options.threads, 0, "a whole number, or 0 for every core",
             "Most threads to use (default 0: every core); no result depends on it")
      ->type_name("N");
  command.add_flag("--json", flags.json, "Print one JSON object instead of the summary");
}

void add_search_flags(CLI::App& command, PlanFlags& flags) {
  add_choice(command, "--effort", flags.options.effort,
             {{"fast", Effort::fast}, {"default", Effort::standard}, {"best", Effort::best}},
             "How long to search for a better plan");
  add_number(command, "--seed", flags.options.seed, std::uint64_t{0},
             "a whole number from 0 to 2^64 - 1", "The same seed gives the same plan (default 0)")
      ->type_name("N");
}

void add_attempt_flags(CLI::App& command, int& retries, double& timeout) {
  add_number(command, "--retries", retries, 0, "a count of 0 or more",
             "Further attempts at a job that fails (default 0)")
      ->type_name("N");
  add_number(command, "--timeout", timeout, 0.0, "a number of seconds, or 0 for no limit",
             "End a job after this time, and count it as failed")
      ->type_name("SECONDS");
}

void add_measuring_flags(CLI::App& command, double& seconds, int& threads, bool& json) {
  add_number(command, "--seconds", seconds, 0.01, "a number from 0.01 to 3600",
             "How long to load the CPUs (default 2.5); longer is steadier", 3600.0)
      ->type_name("S");
  add_rank_flags(command, threads, json);
}

void add_rank_flags(CLI::App& command, int& threads, bool& json) {
  add_number(command, "--threads", threads, 0, "a whole number, or 0 for the rank's cores",
             "Threads of each rank (default 0: its part of its cores)")
      ->type_name("N");
  command.add_flag("--json", json, "Print one JSON object instead of the summary");
}

void add_machine_flags(CLI::App& command, MachineFlags& machine, bool is_required) {
  CLI::Option* nodes = add_number(command, "--nodes", machine.nodes, 1, "a count of 1 or more",
                                  "Number of equal nodes, named 0 to K-1");
  add_path(command, "--machine", machine.path,
           "The nodes: CSV, hostfile, PBS node file, scontrol's output, or a list like 'n[01-16]'")
      ->excludes(nodes->type_name("K"));
  if (is_required) {
    command.callback([&machine] {
      if (machine.nodes == 0 && !machine.path) {
        throw CLI::ValidationError("--nodes is required, or else --machine");
      }
    });
  }
}

void add_replan_flags(CLI::App& command, std::optional<std::filesystem::path>& old_plan,
                      double& max_moved) {
  CLI::Option* from =
      add_path(command, "--from", old_plan, "Start from this earlier plan, and move little");
  add_fraction(command, "--max-moved", max_moved, true,
               "The most of the total weight that may move")
      ->needs(from);
}

void add_export_flags(CLI::App& command, ExportOptions& options) {
  using enum ExportFormat;
  add_choice(command, "--to", options.format,
             {{"rankfile", rankfile}, {"slurm", slurm}, {"pbs", pbs}, {"dagman", dagman}},
             "For mpirun, sbatch, qsub or condor_submit_dag")
      ->required();
  add_number(command, "--cores", options.cores, 1, "a count of 1 or more", "Cores for each rank")
      ->type_name("N");
  constexpr const char* scripts = "For slurm and pbs";
  command.add_option("--queue", options.queue, "The queue or partition")
      ->type_name("NAME")
      ->group(scripts);
  command.add_option("--module", options.modules, "A module to load; repeat it for several")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->group(scripts);
  const auto set_time = [&options](const std::string& text) {
    options.wall_seconds = seconds_in(text);
  };
  CLI::Option* time = command.add_option_function<std::string>(
      "--time", set_time, "The wall time (default: estimated from the plan)");
  time->type_name("H:MM:SS")->group(scripts);
  add_number(command, "--seconds-per-weight", options.seconds_per_weight, 0.0,
             "a number of 0 or more",
             "For that estimate: the time of a weight of 1 on the fastest node (default 1)")
      ->type_name("SECONDS")
      ->excludes(time)
      ->group(scripts);
}

int take_command(std::span<const char* const> words, std::string_view name,
                 std::vector<std::string>& command) {
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  if (dashes == words.end() || words.size() < 2 || words[1] != name) {
    return static_cast<int>(words.size());
  }
  command.assign(dashes + 1, words.end());
  return static_cast<int>(dashes - words.begin());
}

std::optional<ExitCode> parse_call(CLI::App& program, int argc, const char* const* argv,
                                   Console* console) {
  program.require_subcommand(1);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (console != nullptr) {
      program.exit(request);
    }
    return exit_done;
  } catch (const CLI::ParseError& error) {
    if (console != nullptr) {
      console->error(describe_mistake(program, error));
    }
    return exit_bad_input;
  }
  return std::nullopt;
}

}  // namespace kinplace::app
