#include <fstream>
#include <map>

#include <gmock/gmock.h>

#include "jobs/hardware.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "runtime/granted_cores.hpp"

namespace kinplace::app {
namespace {

using testing::ElementsAre;

RankOffer offer_of(std::string host, std::vector<int> cpus, VisibleGpus gpus = {}) {
  return {std::move(host), std::move(cpus), {0, 1, 2, 3, 4, 5}, 99, 10, std::move(gpus)};
}

TEST(JobHardware, PoolsTheRanksOfEachHost) {
  const Hardware hardware = pool_offers({offer_of("a", {4, 5}, {"", {{"1"}}}), offer_of("b", {0}),
                                         offer_of("a", {2, 3}, {"", {{"0", "1"}}})},
                                        Machine::uniform(3), 1);
  EXPECT_THAT(hardware.rooms(),
              ElementsAre(Resources{6, 20, 2}, Resources{6, 10, 0}, Resources{6, 20, 2}));
  EXPECT_THAT(hardware.parts[0].cpus, ElementsAre(4, 5, 2, 3, 0, 1));
  EXPECT_EQ(hardware.cluster.hosts[0].share, 2);
}

TEST(JobHardware, RanksThatMayOpenDifferentGpusDoNotLendThem) {
  const Hardware hardware = pool_offers({offer_of("a", {0}, {"/dev/nvidia0", {{"0"}}}),
                                         offer_of("a", {1}, {"/dev/nvidia1", {{"0"}}})},
                                        Machine::uniform(2), 1);
  EXPECT_THAT(hardware.rooms(), testing::Each(Resources{3, 10, 1}));
  EXPECT_THAT(hardware.parts[1].cpus, ElementsAre(1, 4, 5));
}

TEST(JobHardware, AMachineGetsNoMoreGpusThanAreVisible) {
  const Machine machine({{.name = "x", .memory = 7, .gpus = 1, .host = "a"},
                         {.name = "y", .memory = 8, .gpus = 1, .host = "a"}});
  const RankOffer offer = offer_of("a", {0}, {"", {{"3"}}});
  EXPECT_THAT(pool_offers({offer, offer}, machine, 1).rooms(), testing::Each(Resources{6, 15, 1}));
}

TEST(JobHardware, CoresThatWereGrantedByCountAreCountedButNotBound) {
  RankOffer offer = offer_of("a", {0, 1, 2, 3});
  offer.granted_cores = 2;
  const Hardware hardware = pool_offers({offer}, Machine::uniform(1), 1);
  EXPECT_EQ(hardware.cluster.hosts[0].size.cpus, 2);
  EXPECT_FALSE(hardware.parts[0].binds);
}

TEST(JobHardware, TheTightestQuotaOfTheControlGroupsLimitsTheCores) {
  const auto cores_with = [](const std::map<std::string, std::string>& files) {
    const test::ScratchFolder root;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      std::ofstream(root / name) << text;
    }
    return granted_cores(1, root / "");
  };
  const int otherwise = cores_with({});
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "0::/job/step\n"},
                        {"proc/self/mountinfo", "9 1 0:9 / /c rw - cgroup2 none rw\n"},
                        {"c/job/cpu.max", "250000 100000\n"},
                        {"c/job/step/cpu.max", "max 100000\n"}}),
            std::min(otherwise, 3));
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "2:cpu,cpuacct:/box\n"},
                        {"proc/self/mountinfo", "8 1 0:8 / /p rw - cgroup cgroup rw,cpu,cpuacct\n"},
                        {"p/cpu.cfs_quota_us", "-1\n"},
                        {"p/cpu.cfs_period_us", "100000\n"},
                        {"p/box/cpu.cfs_quota_us", "100000\n"},
                        {"p/box/cpu.cfs_period_us", "50000\n"}}),
            std::min(otherwise, 2));
}

}  // namespace
}  // namespace kinplace::app
