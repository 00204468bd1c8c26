#pragma once

namespace kinplace::metis {

/// Returns how many threads a call may use, by the caller's affinity and OMP_NUM_THREADS.
[[nodiscard]] int allowed_threads();

}  // namespace kinplace::metis
