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

/// Throws InputError.
[[nodiscard]] SubmitDescription read_submit_file(const std::filesystem::path& path,
                                                 const ReadOptions& options);

/// What DAGMan would submit for one job.
struct DagSubmit {
  /// Where it is submitted from: its DIR, below the DAG's folder or else the working folder.
  std::filesystem::path folder{};
  /// Empty for a description within the DAG.
  std::filesystem::path file{};
  /// Null for a subdag, a job that is marked NOOP, and a file that is missing.
  const SubmitDescription* description = nullptr;
  /// Its VARS, without their escapes: those set before the description, and those set after it.
  std::vector<SubmitAssignment> prepended{};
  std::vector<SubmitAssignment> appended{};

  /// Its VARS and its description, on top of `given`.
  [[nodiscard]] SubmitMacros macros(SubmitMacros given = {}) const;
};

/// Finds the jobs that a DAG's statements name. The DAG must outlive it.
class DagNames {
 public:
  /// Throws InputError if the statements for ALL_NODES are too much for so many jobs.
  explicit DagNames(const Dag& dag);

  /// The job `name`, or for ALL_NODES the ordinary jobs of the statement's own DAG. Throws
  /// InputError if there is no such job.
  [[nodiscard]] std::vector<EntityIndex> find(const DagStatement& statement,
                                              std::string_view name) const;
  [[noreturn]] void refuse(const DagStatement& statement, std::string_view cause) const;

 private:
  const Dag& dag_;
  std::map<std::string_view, EntityIndex> job_named_;
  /// The ordinary ones.
  std::map<std::string_view, std::vector<EntityIndex>> jobs_in_scope_;
};

/// The submits of all jobs of a DAG that still has its links. Each file is read once.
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
