#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/library.hpp"
#include "common/submit/submit_description.hpp"
#include "partition/dag.hpp"

namespace kinplace::app {

[[nodiscard]] SubmitDescription read_submit_file(const std::filesystem::path& path,
                                                 const ReadOptions& options);

/// What HTCondor's DAGMan would submit for one job.
struct DagSubmit {
  /// The folder to submit from: the job's DIR, under the DAG's folder or else the working folder.
  std::filesystem::path folder{};
  /// The submit file, or empty if the description is inline in the DAG.
  std::filesystem::path file{};
  /// The parsed description, or null for a SUBDAG, a NOOP job or a missing file.
  const SubmitDescription* description = nullptr;
  /// The job's unescaped VARS, split into those set before the description and those set after it.
  std::vector<SubmitAssignment> prepended{};
  std::vector<SubmitAssignment> appended{};

  /// Returns `given` with the job's VARS and its description's assignments applied.
  [[nodiscard]] SubmitMacros macros(SubmitMacros given = {}) const;
};

/// Finds the jobs that a DAG's statements name. The DAG must outlive it.
class DagNames {
 public:
  /// Throws InputError if expanding the ALL_NODES statements for every job would be too large.
  explicit DagNames(const Dag& dag);

  /// Returns the job `name`, or for ALL_NODES the ordinary jobs of the statement's own DAG. Throws
  /// InputError if there is no such job.
  [[nodiscard]] std::vector<EntityIndex> find(const DagStatement& statement,
                                              std::string_view name) const;
  [[noreturn]] void refuse(const DagStatement& statement, std::string_view cause) const;

 private:
  const Dag& dag_;
  std::map<std::string_view, EntityIndex> job_named_;
  /// The jobs that ALL_NODES refers to, in each DAG or splice.
  std::map<std::string_view, std::vector<EntityIndex>> jobs_in_scope_;
};

/// A DagSubmit for each job of a DAG that still has its links. Each file is read once.
class DagSubmits {
 public:
  /// A submit file may be missing, since an earlier job may write it. Throws InputError for a
  /// faulty VARS line or a submit file that cannot be read.
  DagSubmits(const Dag& dag, const ReadOptions& options);
  DagSubmits(const DagSubmits&) = delete;
  DagSubmits& operator=(const DagSubmits&) = delete;

  [[nodiscard]] const DagSubmit& operator[](EntityIndex job) const { return submits_[job]; }

 private:
  DagSubmit find_submit(const Dag& dag, const DagJob& job, const ReadOptions& options);
  const SubmitDescription* parsed(const std::string& text);
  void read_variables(const DagStatement& statement, const DagNames& names);

  std::map<std::string, SubmitDescription> by_text_;
  std::map<std::string, SubmitDescription> by_file_;
  std::vector<DagSubmit> submits_;
};

}  // namespace kinplace::app
