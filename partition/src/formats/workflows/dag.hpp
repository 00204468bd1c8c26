#pragma once

#include <string>
#include <vector>

#include "formats/input_file.hpp"
#include "formats/link_lines.hpp"
#include "formats/unused.hpp"
#include "formats/workflows/dag_lines.hpp"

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

  /// The other kinds run outside the order of the DAG.
  [[nodiscard]] bool takes_links() const { return kind == DagVerb::job || kind == DagVerb::subdag; }
};

/// An HTCondor DAG with its splices and includes in place.
struct Dag {
  std::vector<DagJob> jobs{};
  /// Between positions in `jobs`.
  LinkLines links{};
  /// The commands that are not kept here.
  Unused unused{};
};

/// Reads `file` and those that it splices or includes, which are looked for beside it and then in
/// the working folder. Submit files are not opened. Throws InputError, but not for a cycle of jobs.
[[nodiscard]] Dag read_dag(InputFile file, const ReadOptions& options = {});

}  // namespace kinplace::detail
