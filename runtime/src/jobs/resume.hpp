#pragma once

#include <span>
#include <string>
#include <vector>

#include <kinplace/commands/jobs.hpp>

#include "formats/workflows/journal.hpp"

namespace kinplace::detail {

/// By job: the entry in which it succeeded, or null.
using Successes = std::vector<const JournalEntry*>;

/// Warns of entries that are about other jobs, or other commands.
[[nodiscard]] Successes find_successes(const Workflow& workflow, const Journal& journal,
                                       const JobOptions& options);

/// `plan`, or one near it, whose constraints hold with the finished jobs where they did run.
/// `hosts` are the system's names for those of the nodes. Throws ConflictError.
[[nodiscard]] Plan plan_around(const Successes& successes, const Hierarchy& hierarchy,
                               const Machine& machine, std::span<const std::string> hosts,
                               Plan plan);

}  // namespace kinplace::detail
