#pragma once

#include <string>
#include <vector>

#include "common/offline_call.hpp"

namespace kinplace::app {

/// Returns the call of kinplace-run on this call's own files, for a script that was given no
/// command. Throws InputError if those files cannot be read again.
[[nodiscard]] std::vector<std::string> runner_command(const OfflineCall& call);

}  // namespace kinplace::app
