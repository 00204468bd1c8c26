// Tests --device auto on emulated cards whose size and architecture the tests set.
#include "common/mpi/device_choice.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <gmock/gmock.h>

#include <kinplace/kernels.hpp>

#include "kernels/support/gpus.hpp"
#include "runtime/world.hpp"

namespace kinplace::test {
namespace {

using namespace app;
using testing::HasSubstr;

class AutoDevice : public testing::Test {
 protected:
  /// This takes a core minutes, and an H100 less than a second.
  static constexpr Workload products{.operations = 1e13, .bytes_moved = 1e8};

  void SetUp() override {
    if (!take_emulated_counts()) {
      GTEST_SKIP() << "this needs scripts/gpu-emulate";
    }
    use_card("90", "132");
  }

  void TearDown() override {
    use_card("90", "2");
    unsetenv("CUDA_VISIBLE_DEVICES");
  }

  static void use_card(const char* architecture, const char* multiprocessors) {
    setenv("KINPLACE_EMULATED_ARCHITECTURE", architecture, 1);
    setenv("KINPLACE_EMULATED_MULTIPROCESSORS", multiprocessors, 1);
  }

  /// Expects that the work stays on the CPU, for this reason, and that no card is opened.
  void expect_cpu(const Workload& work, const char* reason) {
    DeviceChoice choice(std::nullopt, 1, timeline);
    EXPECT_EQ(choice.choose_for(work).kind(), DeviceKind::cpu);
    EXPECT_THAT(choice.description(), HasSubstr(reason));
    EXPECT_EQ(take_emulated_counts()->launches, 0);
  }

  [[nodiscard]] bool has_opening_time() const {
    return std::ranges::count(timeline.phases().times(), "open", &PhaseTime::name) > 0;
  }

  Console console{"test"};
  Rank rank{world_rank(), world_size(), console};
  Timeline timeline{rank};
};

TEST_F(AutoDevice, LooksAtNoCardForWorkThatIsShortOrOnlyMovesBytes) {
  expect_cpu({.operations = 1e9}, "no GPU would be faster");
  expect_cpu({.operations = 1e12, .bytes_moved = 1e12}, "no GPU would be faster");
  expect_cpu({}, "no part of this work runs on a GPU");
  EXPECT_FALSE(has_opening_time());
}

TEST_F(AutoDevice, OpensAFastCardForLongProductsAndCountsTheOpening) {
  DeviceChoice choice(std::nullopt, 1, timeline);
  const Device device = choice.choose_for(world_rank() == 0 ? products : Workload{});
  if (world_rank() == world_size() - 1) {
    EXPECT_EQ(reduce(device, std::vector{1.0, 2.0}, Op::sum), 3);
  }
  choice.confirm();
  EXPECT_THAT(choice.description(), testing::StartsWith("cuda (emulated sm_90); chosen by auto: "));
  EXPECT_TRUE(has_opening_time());
}

TEST_F(AutoDevice, OpensNoCardThatIsSlowOnDoublesOrTooSmall) {
  expect_cpu({.operations = 1e13, .bytes_held = 3e9}, "does not fit");
  use_card("89", "8");
  expect_cpu(products, "emulated sm_89 would be slower");
}

TEST_F(AutoDevice, CountsTheRanksThatShareACard) {
  use_card("89", "20");  // faster than one core, and slower than two
  DeviceChoice choice(std::nullopt, 1, timeline);
  EXPECT_EQ(choice.choose_for(products).kind() == DeviceKind::cuda, world_size() == 1);
}

TEST_F(AutoDevice, StaysOnAllCpusIfOneRankHasNoCard) {
  if (world_rank() == world_size() - 1) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
  }
  expect_cpu(products, "CUDA could not find a GPU");
}

TEST_F(AutoDevice, NamesTheCpuIfTheCardComputedNothing) {
  DeviceChoice choice(DeviceKind::cuda, 1, timeline);
  EXPECT_STREQ(choice.name(), "cuda");
  choice.confirm();
  EXPECT_STREQ(choice.name(), "cpu");
}

}  // namespace
}  // namespace kinplace::test
