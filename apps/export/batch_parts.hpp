// Parts of the Slurm and PBS scripts. Each function throws InputError for what a script can't hold.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "export/request.hpp"

namespace kinplace::app {

/// The resources that a group of ranks on one host requests.
struct HostDemand {
  std::int64_t ranks = 0;
  std::int64_t gpus = 0;
  /// The MiB that the plan needs, and the MiB that the nodes have. Both are 0 if none is needed.
  std::int64_t memory = 0;
  std::int64_t memory_limit = 0;

  void add(const HostDemand& other);
};

[[nodiscard]] std::vector<HostDemand> demands_by_node(const ExportRequest& request);

/// Formats a duration as HH:MM:SS.
[[nodiscard]] std::string clock_time(std::int64_t seconds);

/// Returns the shebang line, followed by `directive` and the queue if one is given.
[[nodiscard]] std::string script_head(const ExportOptions& options, std::string_view directive);

/// Returns the lines that load the modules and enter the working folder.
[[nodiscard]] std::string script_setup(const ExportOptions& options);

/// Returns shell code that keeps `texts` in the files "$ranks/0", "$ranks/1" and so on, until the
/// script ends.
[[nodiscard]] std::string ranks_files(const std::vector<std::string>& texts);

/// Returns the quoted command, followed by the script's own arguments.
[[nodiscard]] std::string command_line(const std::vector<std::string>& command);

}  // namespace kinplace::app
