#pragma once

#include <string>
#include <vector>

#include "common/offline_call.hpp"

namespace kinplace::app {

/// Returns the kinplace-run command for this call's files, which a script runs by default. Throws
/// InputError if those files cannot be read again.
[[nodiscard]] std::vector<std::string> runner_command(const OfflineCall& call,
                                                      const char* subcommand);

}  // namespace kinplace::app
