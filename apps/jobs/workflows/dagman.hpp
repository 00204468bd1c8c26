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

/// What the statements of a DAG, such as RETRY and SCRIPT, say about one job.
struct DagRules {
  JobTraits traits{};
  /// Each script's program and arguments, or empty if the job has no such script.
  std::vector<std::string> pre_script{};
  std::vector<std::string> post_script{};
  bool is_subdag = false;
  /// The name of its category, with the prefix of its splice.
  std::string category{};
};

/// Returns each job's rules. Throws InputError for a faulty line or for features that need DAGMan.
[[nodiscard]] std::vector<DagRules> read_dag_rules(const Dag& dag, const ReadOptions& options);

/// Returns the value of the first of `spellings` that is set, or "".
[[nodiscard]] std::string command_value(const SubmitMacros& macros, std::string_view spellings);

/// Returns how many processes the description queues. Throws InputError for other kinds of queue.
[[nodiscard]] int queue_count(const SubmitDescription& description, const SubmitMacros& macros);

/// Returns what to transfer for a command, or nullopt if it can run in its own folder, as it would
/// in a pool with a shared file system. Throws InputError.
[[nodiscard]] std::optional<Transfers> read_transfers(const SubmitMacros& macros,
                                                      const Command& command);

/// Throws InputError, without a file or line, if the description uses features that need HTCondor.
void require_plain_submit(const SubmitDescription& description, const SubmitMacros& macros);

/// Returns the command for a job submitted from the absolute path `folder`. Throws InputError.
[[nodiscard]] Command submit_command(const SubmitMacros& macros,
                                     const std::filesystem::path& folder);

/// Reads an HTCondor DAG with its submit descriptions. Throws InputError.
[[nodiscard]] Workflow read_dag_jobs(InputFile file, const ReadOptions& options);

}  // namespace kinplace::app
