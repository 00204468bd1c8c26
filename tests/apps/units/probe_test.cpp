#include <fstream>

#include <gmock/gmock.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition.hpp>

#include "common/hardware/microbenchmarks.hpp"
#include "kernels/support/gpus.hpp"
#include "kernels/support/watched_gpu.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "probe/steps.hpp"
#include "runtime/memory_limits.hpp"
#include "runtime/world.hpp"

namespace kinplace::test {
namespace {

using namespace app;

/// Returns the cgroup limits found in a file tree that has only these files.
std::vector<std::int64_t> limits_among(const std::map<std::string, std::string>& files) {
  const ScratchFolder folder;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }
  std::vector<std::int64_t> bytes;
  for (const MemoryLimit& limit : cgroup_limits(folder / "")) {
    bytes.push_back(limit.bytes);
  }
  return bytes;
}

TEST(MemoryLimits, ComeFromTheControlGroupAndAllAboveIt) {
  EXPECT_THAT(limits_among({{"proc/self/cgroup", "0::/job 7/step/task\n"},
                            {"proc/self/mountinfo", "9 1 0:9 / /c rw shared:4 - cgroup2 none rw\n"},
                            {"c/job 7/memory.max", "900\n"},
                            {"c/job 7/other/memory.max", "1\n"},
                            {"c/job 7/step/memory.max", "max\n"},
                            {"c/job 7/step/task/memory.max", "800\n"},
                            {"c/job 7/step/task/memory.high", "700\n"}}),
              testing::ElementsAre(900, 700));
  EXPECT_THAT(limits_among({}), testing::IsEmpty());
}

TEST(MemoryLimits, AreFoundInVersionOneInsideAContainer) {
  EXPECT_THAT(limits_among({{"proc/self/cgroup", "5:cpu:/x\n4:io,memory:/box/a:b\n0::/\n"},
                            {"proc/self/mountinfo",
                             "7 1 0:7 / /u rw - cgroup2 none rw\n"
                             "8 1 0:8 / /p rw - cgroup cgroup rw,cpu\n"
                             "9 1 0:9 /box /m rw - cgroup cgroup rw,io,memory\n"},
                            {"p/memory.limit_in_bytes", "1\n"},
                            {"m/memory.limit_in_bytes", "600\n"},
                            {"m/a:b/memory.limit_in_bytes", "500\n"}}),
              testing::ElementsAre(600, 500));
}

TEST(MemoryLimits, AreDividedAmongTheRanksUnderThem) {
  const auto comm = Communicator::duplicate(MPI_COMM_WORLD);
  std::vector<MemoryLimit> limits{{.key = 0, .bytes = 4200}};
  if (world_rank() < 2) {
    limits.push_back({.key = 5, .bytes = 100});
  }
  EXPECT_EQ(memory_share(comm, limits),
            world_rank() < 2 ? 100 / std::min(world_size(), 2) : 4200 / world_size());
}

TEST(ProbeStreams, OutgrowTheCachesButNotTheMemory) {
  constexpr std::int64_t mebi = 1 << 20;
  const auto mebibytes = [](std::int64_t threads_on_host, std::int64_t memory) {
    return 8 * stream_length({2, threads_on_host, memory * mebi}, {32 * mebi, 256 * mebi}) / mebi;
  };
  EXPECT_EQ(mebibytes(2, 9999), 128);
  EXPECT_EQ(mebibytes(32, 9999), 32);
  EXPECT_EQ(mebibytes(256, 9999), 16);
  EXPECT_EQ(mebibytes(2, 160), 10);
}

TEST(ProbeLinks, PairRanksWithinTheirGroups) {
  const auto comm = Communicator::duplicate(MPI_COMM_WORLD);
  const std::map<int, std::vector<int>> peers_by_size{
      {1, {-1}}, {2, {-1, -1}}, {3, {2, -1, 0}}, {7, {2, 3, 0, 1, 6, 3, 4}}};
  const auto link = measure_link(comm, world_rank() % 2, 0.001);
  if (const auto peers = peers_by_size.find(world_size()); peers != peers_by_size.end()) {
    EXPECT_EQ(link ? link->peer : -1, peers->second[world_rank()]);
  }
}

TEST(Microbenchmarks, CountWhatTheGpuIsAskedToDo) {
  SKIP_WITHOUT_GPU();
  const auto card = watched_gpu(1 << 20);
  const Device gpu = device_on(card);
  for (const auto direction : {Direction::to_device, Direction::from_device}) {
    const Microbenchmark benchmark = transfer_benchmark(gpu, 1 << 20, direction);
    card->take_usage();
    const double bytes = benchmark.step(0);
    const Usage usage = card->take_usage();
    EXPECT_EQ(bytes, usage.bytes_copied);
    EXPECT_EQ(usage.bytes_staged, 0);
  }
  const Microbenchmark benchmark = product_benchmark(gpu, 30, 10, GemmMode::vendor);
  card->take_usage();
  EXPECT_EQ(benchmark.step(0), 2 * 30 * 10 * 10);
  const Usage usage = card->take_usage();
  EXPECT_LT(usage.bytes_copied, 8 * 10 * 10);  // only descriptors are copied, no matrix
  EXPECT_THAT(usage.blas_calls, testing::Contains(1));
}

TEST(ProbeRanks, MeasureTheGpusThatThereAreAndFollowThemIfAllHaveOne) {
  SKIP_WITHOUT_GPU();
  const auto open_on_first_two = [](int ordinal) {
    if (ordinal >= 2) {
      throw DeviceError("it is gone; look for it");
    }
    return device_on(watched_gpu(1 << 20));
  };
  const Probe probe = probe_ranks(MPI_COMM_WORLD, {.seconds = 0.01}, open_on_first_two);
  EXPECT_EQ(probe.device, world_size() <= 2 ? DeviceKind::cuda : DeviceKind::cpu);
  EXPECT_EQ(probe.gpu_remark.starts_with("it is gone"), world_size() > 2);
  EXPECT_EQ(std::ssize(probe.ranks), world_rank() == 0 ? world_size() : 0);
  for (std::size_t at = 0; at < probe.ranks.size(); ++at) {
    const ProbedRank& rank = probe.ranks[at];
    const GpuRates rates = rank.gpu.value_or(GpuRates{});
    EXPECT_EQ(rank.gpu_model, at < 2 ? watched_gpu(0)->card().name : "");
    EXPECT_EQ(rank.gpu_memory, at < 2 ? 1 << 20 : 0);
    EXPECT_EQ(std::min({rates.to_device, rates.from_device, rates.gemm, rates.blas}) > 0, at < 2);
  }
}

}  // namespace
}  // namespace kinplace::test
