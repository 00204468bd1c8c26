// Reads and writes hierarchies, constraints, machines and plans, in the formats of docs/formats.md.
//
//   Hierarchy hierarchy = read_hierarchy("cells.csv", {.weight_column = "seconds"});
//   Machine machine = read_machine("hostfile");
//   write_plan("plan.csv", hierarchy, machine, make_plan(hierarchy, machine));
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/replan.hpp>

namespace kinplace {

enum class DecimalMark { unknown, point, comma };

/// Parses "point", "comma", or "" for an unknown mark. Throws InputError for any other name.
[[nodiscard]] DecimalMark decimal_mark_named(std::string_view name);

/// Options for reading a file. A reader never guesses: if a file can be read in two ways, it throws
/// InputError and names the option that chooses between them.
struct ReadOptions {
  /// Called with each warning about the file, such as a column that is ignored.
  std::function<void(const std::string&)> on_warning{};
  /// The number of threads, or 0 for every core that the process may run on.
  int threads = 0;
  /// The hierarchy's format, by a name that docs/formats.md lists. If empty, the format is detected
  /// from the file's name or first bytes.
  std::string format{};
  /// The headers of the id, parent and weight columns. If empty, the usual headers are tried.
  std::string id_column{};
  std::string parent_column{};
  std::string weight_column{};
  /// Whether to warn also of content that a hierarchy drops, such as colours and submit files.
  bool name_unused = false;
  /// The file's encoding: any name that iconv knows, "bytes" for no conversion, or empty for UTF-8.
  std::string encoding{};
  /// The decimal mark for a number such as 1.200, if the CSV file's other numbers do not show it.
  DecimalMark decimal = DecimalMark::unknown;
  /// The text that separates several parents in one cell.
  std::string parent_separator{};
  /// Whether to take every row and cell as written, instead of refusing ambiguous ones.
  bool literal = false;
  /// Whether the caller will sum the weights, and not only balance them. A file with no weights is
  /// then refused if some other column of numbers could be meant as the weights.
  bool sums_weights = false;
  /// Called with each file that is opened or that a DAGMan file refers to. It may throw.
  std::function<void(const std::filesystem::path&)> on_input{};
  /// The headers of the columns of further weights, each of which plans balance separately.
  std::vector<std::string> further_weight_columns{};
};

/// Reads a hierarchy file, plain or compressed with gzip or xz; "-" is standard input. Throws
/// InputError.
[[nodiscard]] Hierarchy read_hierarchy(const std::filesystem::path& path,
                                       const ReadOptions& options = {});

/// Returns `hierarchy` with the constraints of a CSV file added to its own. Throws InputError.
[[nodiscard]] Hierarchy read_constraints(const std::filesystem::path& path,
                                         const Hierarchy& hierarchy,
                                         const ReadOptions& options = {});

/// Returns `hierarchy` with the run times in a journal of `kinplace-run jobs` as its first weights.
/// An entity with no successful run keeps its own, scaled to match the others. Throws InputError.
[[nodiscard]] Hierarchy read_weights(const std::filesystem::path& journal,
                                     const Hierarchy& hierarchy, const ReadOptions& options = {});

struct WriteOptions {
  /// The format: "csv", "dot", "graphml", "metis" or "hmetis". If empty, the extension decides.
  std::string format{};
  /// Whether to write the file even if its format cannot hold all of the hierarchy.
  bool lossy = false;
  /// Called with a description of each kind of information that a lossy write drops.
  std::function<void(const std::string&)> on_warning{};
  /// Whether to omit the apostrophe that stops a spreadsheet from running a CSV id such as =1+1.
  bool raw_ids = false;
};

/// Writes a hierarchy atomically, and returns how many ids got an apostrophe (see `raw_ids`).
/// Throws OutputError, or InputError, for example if the format would lose information.
std::int64_t write_hierarchy(const std::filesystem::path& path, const Hierarchy& hierarchy,
                             const WriteOptions& options = {});

/// Reads a machine CSV, a hostfile, a PBS node file or the output of `scontrol show nodes`. Where
/// there is no such file, `path` may be a Slurm host list such as "n[01-16]". Throws InputError.
[[nodiscard]] Machine read_machine(const std::filesystem::path& path,
                                   const ReadOptions& options = {});

/// Reads a plan that places exactly the entities of `hierarchy` on nodes of `machine`.
/// Throws InputError.
[[nodiscard]] Plan read_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                             const Machine& machine, const ReadOptions& options = {});

/// Reads a plan made before entities or nodes were added or removed, matching both by name. Throws
/// InputError, for example if the plan has none of the entities or none of the nodes.
[[nodiscard]] OldPlan read_old_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                                    const Machine& machine, const ReadOptions& options = {});

/// Writes a plan atomically, and returns how many ids got an apostrophe (see `raw_ids`, the only
/// option that is used). Throws InputError or OutputError.
std::int64_t write_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                        const Machine& machine, const Plan& plan, const WriteOptions& options = {});

}  // namespace kinplace
