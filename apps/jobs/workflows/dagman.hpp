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
  /// Each script's program and arguments, or empty if the job has no such script.
  std::vector<std::string> pre_script{};
  std::vector<std::string> post_script{};
};

/// Returns each job's rules. Throws InputError for a faulty line or for features that need DAGMan.
[[nodiscard]] std::vector<DagRules> read_dag_rules(const Dag& dag);

/// Returns `name` without underscores or a leading "my.", to match HTCondor's other spellings.
[[nodiscard]] std::string plain_command_name(std::string name);

/// Throws InputError, without a file or line, if the description uses features that need HTCondor.
void require_plain_submit(const SubmitDescription& description, const SubmitMacros& macros);

/// Returns the command for a job submitted from the absolute path `folder`. Throws InputError.
[[nodiscard]] Command submit_command(const SubmitMacros& macros,
                                     const std::filesystem::path& folder);

/// Reads an HTCondor DAG with its submit descriptions. Throws InputError.
[[nodiscard]] Workflow read_dag_jobs(InputFile file, const ReadOptions& options);

}  // namespace kinplace::app
