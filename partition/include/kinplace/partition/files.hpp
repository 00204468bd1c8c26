#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <kinplace/partition/replan.hpp>

namespace kinplace {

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
};

/// Writes a hierarchy whole or not at all. Throws InputError, also to name what the format would
/// lose, or OutputError.
void write_hierarchy(const std::filesystem::path& path, const Hierarchy& hierarchy,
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

/// Writes a plan whole or not at all. Throws InputError or OutputError.
void write_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                const Machine& machine, const Plan& plan);

/// Throws InputError if no file can be written at `path`, and changes nothing. Call it before
/// long work.
void require_writable(const std::filesystem::path& path);

}  // namespace kinplace
