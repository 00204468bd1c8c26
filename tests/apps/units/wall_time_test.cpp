#include "jobs/wall_time.hpp"

#include <gtest/gtest.h>

namespace kinplace::app {
namespace {

TEST(WallTime, WithoutWeightsOnlySeveralJobsOfOneStagePredictAnother) {
  WallTime time(10'000, {}, false);
  const WallTime::Work slow{.weight = 1, .stage = 2};
  for (int job = 0; job < 3; ++job) {
    EXPECT_TRUE(time.allows(slow));
    time.learn(slow, 20'000);
  }
  EXPECT_FALSE(time.allows(slow));
  EXPECT_TRUE(time.allows({.weight = 1, .stage = 1}));
}

}  // namespace
}  // namespace kinplace::app
