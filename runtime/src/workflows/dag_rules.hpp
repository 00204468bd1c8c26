#pragma once

#include <string>
#include <vector>

#include "formats/workflows/dag.hpp"
#include "workflows/job_source.hpp"

namespace kinplace::detail {

/// What the RETRY, PRIORITY, DONE and SCRIPT lines of a DAG say about one job.
struct DagRules {
  JobTraits traits{};
  /// A program and its arguments, or nothing.
  std::vector<std::string> pre_script{};
  std::vector<std::string> post_script{};
};

/// By job. Throws InputError for a faulty line, and to name all that only DAGMan could honour.
[[nodiscard]] std::vector<DagRules> read_dag_rules(const Dag& dag);

}  // namespace kinplace::detail
