#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/commands/export.hpp>

#include "common/console.hpp"
#include "common/failure.hpp"
#include "common/input.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace kinplace::app {

/// What the flags below set. It must outlive the parsing.
struct PlanFlags {
  PlanOptions options{};
  bool strict = false;
  bool json = false;
};

/// A flag that takes the name of a file.
CLI::Option* add_path(CLI::App& command, const std::string& flag,
                      std::optional<std::filesystem::path>& path, const std::string& help);

/// A flag that takes a whole number of 1 or more.
CLI::Option* add_count(CLI::App& command, const std::string& flag, std::int64_t& count,
                       const std::string& help);

/// Adds INPUT, --constraints, --weights, and the flags that say how to read files.
void add_input_flags(CLI::App& command, InputFlags& input);

void add_raw_ids_flag(CLI::App& command, bool& raw_ids);

/// For a command that makes or reads a plan: --objective, --imbalance, --strict, --threads, --json.
void add_score_flags(CLI::App& command, PlanFlags& flags);

/// For a command that makes a plan: --effort and --seed.
void add_search_flags(CLI::App& command, PlanFlags& flags);

/// --retries and --timeout.
void add_attempt_flags(CLI::App& command, int& retries, double& timeout);

/// For a command that loads the ranks: --threads and --json.
void add_rank_flags(CLI::App& command, int& threads, bool& json);

/// For a command that measures the ranks: --seconds, --threads and --json.
void add_measuring_flags(CLI::App& command, double& seconds, int& threads, bool& json);

/// --nodes or --machine.
void add_machine_flags(CLI::App& command, MachineFlags& machine, bool is_required);

/// --from and --max-moved.
void add_replan_flags(CLI::App& command, std::optional<std::filesystem::path>& old_plan,
                      double& max_moved);

/// --to, and the flags that set the other options but the command.
void add_export_flags(CLI::App& command, ExportOptions& options);

/// In a call of the command `name`, moves what follows `--` to `command`. Returns the count of the
/// other words. CLI11 would split some of those words and drop others.
[[nodiscard]] int take_command(std::span<const char* const> words, std::string_view name,
                               std::vector<std::string>& command);

/// Parses a call to one of `program`'s commands. Returns an exit code where the call ends here:
/// after --help or --version, or with a mistake. `console` is null on a rank that stays silent.
[[nodiscard]] std::optional<ExitCode> parse_call(CLI::App& program, int argc,
                                                 const char* const* argv, Console* console);

}  // namespace kinplace::app
