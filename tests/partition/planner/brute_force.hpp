#pragma once

#include "partition/planner/cluster_samples.hpp"

namespace kinplace::test {

/// Compares the planner with brute force. Returns whether the planner found a plan.
bool expect_as_brute_force(const ClusterSample& cluster, Objective objective);

Objective by_turns(int seed);

/// Returns the first seed. To try more seeds, run with --gtest_repeat and --gtest_shuffle.
int first_seed();

}  // namespace kinplace::test
