#include "planner/core/best_of.hpp"

#include <algorithm>
#include <utility>

#include <tbb/parallel_for.h>

#include "planner/core/whole_loop.hpp"

namespace kinplace::detail {

std::vector<Candidate> ranked_attempts(int count, const Random& random, const Attempt& attempt) {
  std::vector<Candidate> candidates(count);
  const auto make = [&](int index) {
    Random own = random.branch(index);
    candidates[index] = attempt(index, own);
  };
  WholeLoop loop;
  tbb::parallel_for(0, count, make, loop);
  std::ranges::stable_sort(candidates, {}, &Candidate::quality);
  return candidates;
}

Candidate best_of(int count, const Random& random, const Attempt& attempt) {
  return std::move(ranked_attempts(count, random, attempt).front());
}

}  // namespace kinplace::detail
