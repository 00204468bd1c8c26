#pragma once

namespace kinplace::app {

/// Makes SIGTERM remove unfinished outputs and exit at once, and makes a write past `ulimit -f`
/// fail with a message instead of killing the program. Call it first in main().
void handle_signals();

}  // namespace kinplace::app
