// Turns a DAGMan workflow and its submit descriptions into processes to run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/library.hpp"
#include "common/submit/submit_description.hpp"
#include "jobs/workflows/workflow.hpp"
#include "partition/dag.hpp"
#include "partition/text/input_file.hpp"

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

/// Returns a name without underscores and a leading "my.", as HTCondor also spells most commands.
[[nodiscard]] std::string plain_command_name(std::string name);

/// Throws InputError, with a cause but no place, that names what only HTCondor could honour.
void require_plain_submit(const SubmitDescription& description, const SubmitMacros& macros);

/// `folder` is absolute, and is where the job would be submitted from. Throws InputError, with a
/// cause but no place.
[[nodiscard]] Command submit_command(const SubmitMacros& macros,
                                     const std::filesystem::path& folder);

/// Reads an HTCondor DAG with its submit descriptions. Throws InputError.
[[nodiscard]] Workflow read_dag_jobs(InputFile file, const ReadOptions& options);

}  // namespace kinplace::app
