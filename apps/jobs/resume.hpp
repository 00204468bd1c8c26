#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/library.hpp"
#include "jobs/run_jobs.hpp"
#include "partition/journal.hpp"

namespace kinplace::app {

/// For each job, the journal entry of its success, or null.
using Successes = std::vector<const JournalEntry*>;

/// Finds the jobs whose last line is a success, and warns of lines that are about other jobs.
[[nodiscard]] Successes find_successes(const Workflow& workflow, const Journal& journal,
                                       const JobOptions& options);

/// Drops the success of each job whose command has changed, or that has a parent which has run
/// since or is still to run. Returns, for each job, whether it was dropped.
[[nodiscard]] std::vector<bool> drop_outdated(Successes& successes, const Workflow& workflow,
                                              const JobOptions& options);

/// Returns `plan`, adjusted if needed so that its constraints hold with the finished jobs where
/// they really ran. `hosts` has each node's real host name. Throws ConflictError.
[[nodiscard]] Plan plan_around(const Successes& successes, const Hierarchy& hierarchy,
                               const Machine& machine, std::span<const std::string> hosts,
                               Plan plan);

}  // namespace kinplace::app
