#pragma once

#include <functional>
#include <vector>

namespace benchmark {

[[nodiscard]] int my_rank();
[[nodiscard]] int rank_count();

/// Collective. Returns the slowest rank's time for `work`, from a common start.
[[nodiscard]] double seconds_together(const std::function<void()>& work);

/// Collective. Returns each function's median time over rounds in which they alternate.
/// `prepare` runs before each of them, and is not timed.
[[nodiscard]] std::vector<double> median_seconds(
    const std::vector<std::function<void()>>& contestants, int rounds,
    const std::function<void()>& prepare = [] {});

[[nodiscard]] double median(std::vector<double> values);

}  // namespace benchmark
