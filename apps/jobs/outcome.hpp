// Tells the user how a run of jobs goes and how it has ended.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "common/mpi/timeline.hpp"
#include "jobs/run_jobs.hpp"

namespace kinplace::app {

/// Returns a callback that shows the progress of so many jobs.
[[nodiscard]] std::function<void(const JobCounts&)> progress_display(EntityIndex jobs,
                                                                     Console& console);

/// Collective. Adds the commands, which ran from `start` until now, to the timeline and finishes
/// it. Only rank 0 has `run`.
void finish_timeline(const JobRun* run, const JobsReport& report, double start,
                     const std::optional<std::filesystem::path>& trace, Timeline& timeline);

/// Returns a line for each job of a dry run, with its id, node and commands.
[[nodiscard]] std::string list_commands(const JobRun& run, const JobsReport& report);

[[nodiscard]] Summary summarise_jobs(const JobOptions& options, const JobsReport& report,
                                     const Timeline& timeline);

/// Names the jobs that failed or were skipped, and says why the run stopped early if it did.
[[nodiscard]] std::string describe_failures(const Hierarchy& hierarchy, const JobsReport& report);

}  // namespace kinplace::app
