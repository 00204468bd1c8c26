// What `export` adds to the library: the command that a script runs, and how to start it.
#pragma once

#include <cstdint>

#include "commands.hpp"
#include "common/summary.hpp"

namespace kinplace::app {

/// A script that was given no command gets kinplace-run on the call's own files. Throws InputError
/// if those cannot be read again.
[[nodiscard]] ExportOptions export_options(const Call& call);

/// The lines `wall time` and `written`, and the key `wall_seconds`.
void add_launch(const Call& call, std::int64_t wall_seconds, Summary& summary);

}  // namespace kinplace::app
