// Lets Ctrl-C stop planning and scoring.
#pragma once

#include <functional>

namespace kinplace::python {

/// Runs `work` without the GIL, which the caller must hold. Meanwhile Python's signal handlers run.
/// If one raises an exception, this stops the work, waits for its end, and throws that exception.
void run_interruptibly(const std::function<void()>& work);

}  // namespace kinplace::python
