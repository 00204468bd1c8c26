// Turns what would be submitted to HTCondor into a process.
#pragma once

#include <filesystem>

#include "common/submit/submit_description.hpp"
#include "jobs/workflows/job_source.hpp"

namespace kinplace::app {

/// Returns a name without underscores and a leading "my.", as HTCondor also spells most commands.
[[nodiscard]] std::string plain_command_name(std::string name);

/// Throws InputError, with a cause but no place, that names what only HTCondor could honour.
void require_plain_submit(const SubmitDescription& description, const SubmitMacros& macros);

/// `folder` is absolute, and is where the job would be submitted from. Throws InputError, with a
/// cause but no place.
[[nodiscard]] Command submit_command(const SubmitMacros& macros,
                                     const std::filesystem::path& folder);

}  // namespace kinplace::app
