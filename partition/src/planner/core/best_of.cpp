#include "planner/core/best_of.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {

std::vector<Candidate> ranked_attempts(int count, const Random& random, const Attempt& attempt) {
  std::vector<Candidate> candidates(count);
  for_each_task(count, [&](int index) {
    Random own = random.branch(index);
    candidates[index] = attempt(index, own);
  });
  std::ranges::stable_sort(candidates, {}, &Candidate::quality);
  return candidates;
}

Candidate best_of(int count, const Random& random, const Attempt& attempt) {
  return std::move(ranked_attempts(count, random, attempt).front());
}

}  // namespace kinplace::detail
