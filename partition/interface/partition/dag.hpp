#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "partition/dag_lines.hpp"
#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// A job in an HTCondor DAG. DAGMan calls it a node.
struct DagJob {
  /// The job's name, prefixed by the names of the splices around it, as in "outer+inner+job".
  std::string name{};
  /// The command that declared the job: job, subdag, final, provisioner or service.
  DagVerb kind = DagVerb::job;
  /// The submit file, SUBMIT-DESCRIPTION name or subdag file. It is empty if `description` is set.
  std::string file{};
  std::string description{};
  /// The job's DIR appended to those of its splices, relative to where the DAG runs. May be empty.
  std::string directory{};
  bool is_noop = false;
  bool is_done = false;
  /// The prefix of `name` that the job's splices gave it, as in "outer+inner+".
  std::string scope{};

  /// Tells whether the job may have parents and children. Other kinds run outside the DAG's order.
  [[nodiscard]] bool takes_links() const { return kind == DagVerb::job || kind == DagVerb::subdag; }
};

/// A command with no bearing on which jobs there are or on their order, such as VARS or RETRY.
struct DagStatement {
  /// The keyword in lower case and with underscores, such as "abort_dag_on".
  std::string keyword{};
  /// The text that follows the keyword.
  std::string rest{};
  /// The names of the splices around the command, as in "outer+inner+".
  std::string scope{};
  /// The index in Dag::files of the file that holds the command.
  std::int32_t file = 0;
  std::int64_t line = 0;
};

/// An HTCondor DAG with its splices and includes expanded.
struct Dag {
  std::vector<DagJob> jobs{};
  /// The jobs as entities of weight 1, in the same order, with their links. read_dag sets it.
  std::optional<Hierarchy> hierarchy{};
  /// The names of the first file and of those that it splices or includes.
  std::vector<std::string> files{};
  /// The other commands, in the order in which they were read.
  std::vector<DagStatement> statements{};
  /// The text of each SUBMIT-DESCRIPTION, keyed by its name with its splice prefix.
  std::map<std::string, std::string> descriptions{};
  /// The folder that the DAG's relative paths start from.
  std::filesystem::path base_folder{};
  /// Whether some link is WEAK, so that a child runs even if its parent failed.
  bool has_weak_links = false;
};

/// Returns `base_folder`, or the empty path if `named` exists only below the working folder.
[[nodiscard]] std::filesystem::path folder_with(const std::filesystem::path& named,
                                                const std::filesystem::path& base_folder);

/// Reads `file` and the files that it splices or includes, which are looked for in `base_folder`,
/// by default its own, and then in the working folder. Submit files are not opened. Throws
/// InputError.
[[nodiscard]] Dag read_dag(InputFile file, const ReadOptions& options = {},
                           const std::optional<std::filesystem::path>& base_folder = {});

}  // namespace kinplace::detail
