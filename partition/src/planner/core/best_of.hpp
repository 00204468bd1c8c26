#pragma once

#include <functional>
#include <vector>

#include "planner/core/goal.hpp"
#include "planner/core/random.hpp"

namespace kinplace::detail {

using Attempt = std::function<Candidate(int index, Random& random)>;

/// Makes `count` attempts in parallel, each with a random stream of its own. They come back best
/// first, and in the order of their indices among equals.
[[nodiscard]] std::vector<Candidate> ranked_attempts(int count, const Random& random,
                                                     const Attempt& attempt);

[[nodiscard]] Candidate best_of(int count, const Random& random, const Attempt& attempt);

}  // namespace kinplace::detail
