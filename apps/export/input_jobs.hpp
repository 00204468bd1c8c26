#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/library.hpp"
#include "partition/dag.hpp"

namespace kinplace::app {

/// What a hierarchy's file says of its jobs, and a Hierarchy does not keep.
struct InputJobs {
  std::optional<Dag> dag{};
  /// By entity, from a CSV file. Empty where there is none at all.
  std::vector<std::string> commands{};

  [[nodiscard]] bool empty() const { return !dag && commands.empty(); }
};

/// Gives nothing for a stream, and no warning, since the file has been read before. Throws
/// InputError, also if there is a `hierarchy` and the jobs are not its entities.
[[nodiscard]] InputJobs read_input_jobs(const std::filesystem::path& input,
                                        const ReadOptions& reading, const Hierarchy* hierarchy);

}  // namespace kinplace::app
