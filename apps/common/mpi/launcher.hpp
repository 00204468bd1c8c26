#pragma once

namespace kinplace::app {

/// Tells whether standard error is a pipe to a launcher on this host, such as mpirun, whose own
/// standard error is a terminal. A rank cannot see that terminal with isatty().
[[nodiscard]] bool launcher_has_terminal();

}  // namespace kinplace::app
