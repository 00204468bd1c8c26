#pragma once

#include <string>
#include <vector>

#include "common/library.hpp"
#include "jobs/workflows/job_source.hpp"
#include "partition/dag.hpp"

namespace kinplace::app {

/// What the RETRY, PRIORITY, DONE and SCRIPT lines of a DAG say about one job.
struct DagRules {
  JobTraits traits{};
  /// A program and its arguments, or nothing.
  std::vector<std::string> pre_script{};
  std::vector<std::string> post_script{};
};

/// By job. Throws InputError for a faulty line, and to name all that only DAGMan could honour.
[[nodiscard]] std::vector<DagRules> read_dag_rules(const Dag& dag);

}  // namespace kinplace::app
