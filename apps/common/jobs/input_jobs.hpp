#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/jobs/room.hpp"
#include "common/offline_call.hpp"
#include "partition/dag.hpp"

namespace kinplace::app {

/// The jobs in a hierarchy's file, which a Hierarchy does not keep.
struct InputJobs {
  std::optional<Dag> dag{};
  /// Each entity's command from a CSV file, or an empty vector if no entity has one.
  std::vector<std::string> commands{};
  /// Each entity's request from a CSV file, or an empty vector if it has no such columns.
  std::vector<JobRequest> requests{};

  [[nodiscard]] bool empty() const { return !dag && commands.empty(); }
};

/// Reads the jobs from `input` again, without repeating warnings. Returns none for a stream. Throws
/// InputError if they are not the entities of `hierarchy`, or if they are `to_run` and cannot.
[[nodiscard]] InputJobs read_input_jobs(const std::filesystem::path& input,
                                        const ReadOptions& reading, const Hierarchy& hierarchy,
                                        bool to_run);

/// Returns `inputs` as the planner should see them: if the entities are jobs, each only has to fit
/// on its host. Throws InputError, or ConflictError for a job that fits nowhere.
[[nodiscard]] Inputs as_planned(const OfflineCall& call, const Inputs& inputs);

}  // namespace kinplace::app
