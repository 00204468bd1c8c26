// What the scripts for Slurm and PBS share. Each function throws InputError for what no script can
// hold.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "export/request.hpp"

namespace kinplace::app {

/// What some ranks on one host ask for together.
struct HostDemand {
  std::int64_t ranks = 0;
  std::int64_t gpus = 0;
  /// In MiB: what the plan needs, and what the nodes have. 0 where no entity states its memory.
  std::int64_t memory = 0;
  std::int64_t memory_limit = 0;

  void add(const HostDemand& other);
};

[[nodiscard]] std::vector<HostDemand> demands_by_node(const ExportRequest& request);

/// HH:MM:SS
[[nodiscard]] std::string clock_time(std::int64_t seconds);

/// The shebang, and `directive` with the queue if there is one.
[[nodiscard]] std::string script_head(const ExportOptions& options, std::string_view directive);

/// Loads the modules and enters the working folder.
[[nodiscard]] std::string script_setup(const ExportOptions& options);

/// Leaves `lines` in the file "$ranks" until the script ends.
[[nodiscard]] std::string ranks_file(std::string_view lines);

/// With the script's own arguments at its end.
[[nodiscard]] std::string command_line(const std::vector<std::string>& command);

}  // namespace kinplace::app
