#pragma once

#include <functional>
#include <vector>

namespace benchmark {

[[nodiscard]] int my_rank();
[[nodiscard]] int rank_count();

/// Collective. The slowest rank's time for `work`, from a common start.
[[nodiscard]] double seconds_together(const std::function<void()>& work);

/// Collective. The median time of each contestant, over rounds in which they take turns.
[[nodiscard]] std::vector<double> median_seconds(
    const std::vector<std::function<void()>>& contestants, int rounds);

[[nodiscard]] double median(std::vector<double> values);

}  // namespace benchmark
