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

/// What DAGMan calls a node.
struct DagJob {
  /// With the names of the splices around it, as in "outer+inner+job".
  std::string name{};
  /// job, subdag, final, provisioner or service.
  DagVerb kind = DagVerb::job;
  /// Its submit file or SUBMIT-DESCRIPTION, or a subdag's DAG file. Empty beside a `description`.
  std::string file{};
  std::string description{};
  /// Its DIR below those of its splices. Relative to where the DAG is run, and empty for there.
  std::string directory{};
  bool is_noop = false;
  bool is_done = false;
  /// The start of `name` that its splices gave it, as in "outer+inner+".
  std::string scope{};

  /// The other kinds run outside the order of the DAG.
  [[nodiscard]] bool takes_links() const { return kind == DagVerb::job || kind == DagVerb::subdag; }
};

/// A command with no bearing on which jobs there are or on their order, such as VARS or RETRY.
struct DagStatement {
  /// Such as "abort_dag_on", however the file spells it.
  std::string keyword{};
  /// What follows the keyword.
  std::string rest{};
  /// As a job's.
  std::string scope{};
  /// A position in Dag::files.
  std::int32_t file = 0;
  std::int64_t line = 0;
};

/// An HTCondor DAG with its splices and includes in place.
struct Dag {
  std::vector<DagJob> jobs{};
  /// The jobs in the same order, with their links and the weight 1. read_dag always sets it.
  std::optional<Hierarchy> hierarchy{};
  /// The names of the first file and of those that it splices or includes.
  std::vector<std::string> files{};
  /// In the order of the files.
  std::vector<DagStatement> statements{};
  /// The text of each SUBMIT-DESCRIPTION, by its scope and name.
  std::map<std::string, std::string> descriptions{};
  /// The folder of the first file.
  std::filesystem::path base_folder{};
  /// Whether some link is WEAK, so that a child runs even if its parent failed.
  bool has_weak_links = false;
};

/// `base_folder`, unless `named` is not below it but is below the working folder: then the empty
/// path.
[[nodiscard]] std::filesystem::path folder_with(const std::filesystem::path& named,
                                                const std::filesystem::path& base_folder);

/// Reads `file` and those that it splices or includes, which are looked for beside it and then in
/// the working folder. Submit files are not opened. Throws InputError.
[[nodiscard]] Dag read_dag(InputFile file, const ReadOptions& options = {});

}  // namespace kinplace::detail
