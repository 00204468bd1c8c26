#pragma once

namespace kinplace::app {

/// Called first in a program: SIGTERM ends it at once and leaves no unfinished output, and a write
/// past `ulimit -f` fails with a message instead of killing it.
void handle_signals();

}  // namespace kinplace::app
