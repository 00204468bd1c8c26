#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <kinplace/partition/replan.hpp>

namespace kinplace {

enum class DecimalMark { unknown, point, comma };

/// Takes "point", "comma", or an empty name for an unknown mark. Throws InputError for any other.
[[nodiscard]] DecimalMark decimal_mark_named(std::string_view name);

/// How to read a file. A reader never guesses: where a file has two readings, it throws InputError
/// and names the option that chooses.
struct ReadOptions {
  /// Called with each warning about the file, such as a column that is ignored.
  std::function<void(const std::string&)> on_warning{};
  /// 0 uses every core that the process may run on.
  int threads = 0;
  /// A hierarchy's format, by a name that docs/formats.md lists. Where empty, the file's name or
  /// first bytes tell.
  std::string format{};
  /// The headers of a hierarchy's columns, where they are not among the usual ones.
  std::string id_column{};
  std::string parent_column{};
  std::string weight_column{};
  /// Also warns of what a hierarchy has no use for, such as colours and submit files.
  bool name_unused = false;
  /// The file's encoding, by any name that iconv knows, or "bytes" for no conversion. Where empty,
  /// it is UTF-8.
  std::string encoding{};
  /// Settles numbers such as 1.200 in a CSV file whose other numbers do not.
  DecimalMark decimal = DecimalMark::unknown;
  /// What stands between several parents in one cell.
  std::string parent_separator{};
  /// Takes every row and cell as written, and raises no doubts.
  bool literal = false;
  /// Says that the weights will be summed, and not only balanced. A file with no weights is then
  /// refused if any other column of numbers could be meant.
  bool sums_weights = false;
  /// Called with each file that is opened, and with those that a DAGMan file refers to. It may
  /// throw.
  std::function<void(const std::filesystem::path&)> on_input{};
};

/// Reads a hierarchy file, plain or compressed with gzip or xz; "-" is standard input. Throws
/// InputError.
[[nodiscard]] Hierarchy read_hierarchy(const std::filesystem::path& path,
                                       const ReadOptions& options = {});

/// `hierarchy` with the constraints of a CSV file added to its own. Throws InputError.
[[nodiscard]] Hierarchy read_constraints(const std::filesystem::path& path,
                                         const Hierarchy& hierarchy,
                                         const ReadOptions& options = {});

/// `hierarchy` with the run times in a journal of `kinplace-run jobs` as its weights. Entities that
/// have not succeeded there keep their weights, scaled to match. Throws InputError.
[[nodiscard]] Hierarchy read_weights(const std::filesystem::path& journal,
                                     const Hierarchy& hierarchy, const ReadOptions& options = {});

struct WriteOptions {
  /// "csv", "dot", "graphml", "metis" or "hmetis". Where empty, the file's name tells.
  std::string format{};
  /// Writes even a format that cannot hold all of the hierarchy.
  bool lossy = false;
  /// Called with each thing that is lost so.
  std::function<void(const std::string&)> on_warning{};
  /// Leaves out the apostrophe that keeps a spreadsheet from running an id such as =1+1 in CSV.
  bool raw_ids = false;
};

/// Writes a hierarchy whole or not at all, and returns how many ids got an apostrophe. Throws
/// InputError, also to name what the format would lose, or OutputError.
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

/// Reads a plan made before entities or nodes came and went, matching both by name. Throws
/// InputError, also if it has none of the entities or none of the nodes.
[[nodiscard]] OldPlan read_old_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                                    const Machine& machine, const ReadOptions& options = {});

/// Writes a plan whole or not at all, and returns how many ids got an apostrophe. Of the options,
/// only `raw_ids` counts. Throws InputError or OutputError.
std::int64_t write_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                        const Machine& machine, const Plan& plan, const WriteOptions& options = {});

}  // namespace kinplace
