// Tests the conclusions that the probe and the roofline draw from given measurements.
#include <random>

#include <gmock/gmock.h>

#include <kinplace/partition.hpp>

#include "partition/formats/scratch_folder.hpp"
#include "probe/steps.hpp"
#include "reduce/roofline.hpp"

namespace kinplace::test {
namespace {

using namespace app;

using testing::ElementsAre;
using Ranks = std::vector<ProbedRank>;
using Flagged = std::map<std::string, std::vector<int>>;

/// Returns ranks on one host, each bound to its own core, with all rates scaled by its factor.
Ranks ranks_at(const std::vector<double>& factors) {
  Ranks ranks;
  for (const double factor : factors) {
    const auto cpu = static_cast<int>(ranks.size());
    ranks.push_back({.host = "h", .cpus = {cpu}, .cores = {cpu}, .memory = 3 << 20});
    ranks.back().cpu = {12e9 * factor, 10e9 * factor, 50e9 * factor, 42e9 * factor, 44e9 * factor};
  }
  return ranks;
}

std::vector<double> speeds_at(const std::vector<double>& factors) {
  return relative_speeds(ranks_at(factors), DeviceKind::cpu);
}

Flagged flagged_in(const Ranks& ranks, DeviceKind device = DeviceKind::cpu) {
  Flagged flagged;
  for (const ProbeFinding& finding : findings_in(ranks, device)) {
    flagged[finding.kind] = finding.ranks;
  }
  return flagged;
}

TEST(ProbeSpeeds, NoiseLeavesEqualRanksEqual) {
  std::mt19937 random(1);
  for (const int count : {1, 2, 3, 500}) {
    std::vector<double> factors(count);
    std::ranges::generate(factors,
                          [&] { return std::uniform_real_distribution(0.95, 1.05)(random); });
    EXPECT_EQ(speeds_at(factors), std::vector(count, 1.0));
    EXPECT_EQ(flagged_in(ranks_at(factors)), Flagged{});
  }
}

TEST(ProbeSpeeds, AnUnsteadyTriadAloneMakesNoRankSlow) {
  Ranks ranks = ranks_at({1, 1});
  ranks[0].cpu.triad *= 0.67;
  EXPECT_THAT(relative_speeds(ranks, DeviceKind::cpu), ElementsAre(1, 1));
  EXPECT_EQ(flagged_in(ranks), Flagged{});
  ranks[0].cpu.triad = ranks[1].cpu.triad / 2;  // as with half of the memory channels
  EXPECT_THAT(relative_speeds(ranks, DeviceKind::cpu), ElementsAre(0.791, 1));
  EXPECT_EQ(flagged_in(ranks), (Flagged{{"slow_node", {0}}}));
}

TEST(ProbeSpeeds, EachKindOfNodeGetsOneSpeedBesideTheTypicalOne) {
  EXPECT_THAT(speeds_at({1, 0.5}), ElementsAre(1, 0.5));
  EXPECT_THAT(speeds_at({1.03, 0.0001234, 4.1, 1, 0.98, 4, 3.9, 0.99, 1.01}),
              ElementsAre(1, 0.000123, 4, 1, 1, 4, 4, 1, 1));
  // The middle rank is the slowest of the fast kind, and within noise of the fastest slow one.
  EXPECT_THAT(speeds_at({0.78, 0.8, 0.86, 0.95, 1, 1, 1.02}),
              ElementsAre(0.8, 0.8, 0.8, 1, 1, 1, 1));
}

TEST(ProbeSpeeds, SmallStepsDoNotChainIntoOneSpeed) {
  const std::vector<double> factors{0.5, 0.55, 0.6, 0.66, 0.72, 0.79, 0.86, 0.94, 1.03, 1.13, 1.24};
  const std::vector<double> speeds = speeds_at(factors);
  for (std::size_t rank = 0; rank < factors.size(); ++rank) {
    EXPECT_NEAR(speeds[rank] * 0.79 / factors[rank], 1, 0.125);
  }
}

TEST(ProbeSpeeds, AreEqualForRanksThatTheSystemMovesOverTheSameCores) {
  Ranks ranks = ranks_at({0.5, 1.5, 2});
  ranks[0].cpus = ranks[0].cores = ranks[1].cpus = ranks[1].cores = {0, 1};
  ranks[0].cpu.time_share = 0.6;
  EXPECT_THAT(relative_speeds(ranks, DeviceKind::cpu), ElementsAre(1, 1, 2));
  EXPECT_EQ(flagged_in(ranks), Flagged{});
}

TEST(ProbeSpeeds, FollowBothRatesOfTheChosenDevice) {
  Ranks ranks = ranks_at({1, 1, 1});
  ranks[0].cpu.triad /= 5;
  ranks[0].gpu = ranks[1].gpu = GpuRates{.to_device = 20e9, .gemm = 9e12};
  ranks[2].gpu = GpuRates{.to_device = 12.5e9, .gemm = 1.125e12};
  EXPECT_THAT(relative_speeds(ranks, DeviceKind::cpu), ElementsAre(0.5, 1, 1));
  EXPECT_THAT(relative_speeds(ranks, DeviceKind::cuda), ElementsAre(1, 1, 0.25));
  EXPECT_EQ(flagged_in(ranks), (Flagged{{"slow_node", {0}}}));
  EXPECT_EQ(flagged_in(ranks, DeviceKind::cuda), (Flagged{{"slow_node", {2}}}));
}

TEST(ProbeFindings, SlowIsBesideTheTypicalRankAndTheMessageNamesTheWorst) {
  EXPECT_EQ(flagged_in(ranks_at({1, 0.8, 3, 1})), Flagged{});
  const Ranks ranks = ranks_at({1, 0.7, 1, 0.4, 1});
  EXPECT_EQ(flagged_in(ranks), (Flagged{{"slow_node", {1, 3}}}));
  EXPECT_THAT(findings_in(ranks, DeviceKind::cpu).at(0).message,
              testing::StartsWith("rank 3 on 'h' (and 1 more) has 40% of"));
}

TEST(ProbeFindings, RanksShareCoresWhereTheirThreadsOutnumberThem) {
  const auto sharing = [](const Ranks& placed) {
    Ranks ranks = placed;
    for (ProbedRank& rank : ranks) {
      rank.cpu = ranks_at({1})[0].cpu;
    }
    return flagged_in(ranks)["shared_cores"];
  };
  const ProbedRank on_0{.cpus = {0}, .cores = {0}};
  const ProbedRank on_1{.cpus = {1}, .cores = {1}};
  const ProbedRank on_twin_of_0{.cpus = {8}, .cores = {0}};
  const ProbedRank elsewhere{.first_on_host = 1, .cpus = {0}, .cores = {0}};
  const ProbedRank unbound{.cpus = {0, 1, 2}, .cores = {0, 1, 2}};
  const ProbedRank two_threads{.cpus = {0, 1, 2}, .cores = {0, 1, 2}, .threads = 2};
  const ProbedRank on_twins{.cpus = {0, 1, 8, 9}, .cores = {0, 1, 0, 1}, .threads = 2};
  EXPECT_THAT(sharing({on_0, on_1, on_0}), ElementsAre(0, 2));
  EXPECT_THAT(sharing({on_0, on_1, on_twin_of_0}), ElementsAre(0, 2));
  EXPECT_THAT(sharing({on_0, elsewhere}), ElementsAre());
  EXPECT_THAT(sharing(Ranks(3, unbound)), ElementsAre());
  EXPECT_THAT(sharing(Ranks(4, unbound)), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(sharing({two_threads, two_threads}), ElementsAre(0, 1));
  EXPECT_THAT(sharing({on_twins, on_twins}), ElementsAre());
}

TEST(ProbeFindings, CoresAreBusyWhereOtherRanksDoNotExplainTheLostTime) {
  Ranks ranks = ranks_at({1, 1, 1});
  ranks[0].cpu.time_share = 0.9;
  ranks[1].cpu.time_share = ranks[2].cpu.time_share = 0.5;
  EXPECT_EQ(flagged_in(ranks), (Flagged{{"busy_cores", {1, 2}}}));
  ranks[2].cpus = ranks[2].cores = {1};
  EXPECT_EQ(flagged_in(ranks), (Flagged{{"shared_cores", {1, 2}}}));
}

TEST(ProbeFindings, ABlasIsSlowOnlyIfTheCpuIsShownToDoBetter) {
  Ranks ranks = ranks_at({1, 1, 1});
  ranks[0].cpu.blas = 22e9;
  ranks[0].blas_name = "OpenBLAS for Prescott";
  ranks[0].cpu.blas_share = 0.44;
  ranks[1].cpu.blas = 22e9;  // Another process ran meanwhile.
  ranks[1].cpu.blas_share = 0.56;
  ranks[2].cpu.blas_share = 0.44;
  EXPECT_EQ(flagged_in(ranks), (Flagged{{"slow_blas", {0}}}));
  EXPECT_THAT(findings_in(ranks, DeviceKind::cpu).at(0).message,
              testing::HasSubstr("22.0 GFLOP/s from OpenBLAS for Prescott, of a peak of 50.0"));
}

Machine written_and_read(const Ranks& ranks) {
  const ScratchFolder folder;
  write_machine_file(folder / "m.csv", ranks);
  return read_machine(folder / "m.csv",
                      {.on_warning = [](const std::string& text) { ADD_FAILURE() << text; }});
}

TEST(ProbedMachine, ReadsBackWithTheNamesOfAHostfile) {
  Ranks ranks = ranks_at({1, 1, 1});
  ranks[1] = {.host = "b.example", .memory = 5LL << 40, .gpu = GpuRates{}, .speed = 0.0000125};
  const Machine machine = written_and_read(ranks);
  const auto fields = [&](NodeId id) {
    const Node node = machine.node(id);
    return std::tuple(node.name, node.host, node.speed, node.memory.value_or(-1), node.gpus);
  };
  EXPECT_EQ(fields(0), std::tuple("h/0", "h", 1, 3 << 20, 0));
  EXPECT_EQ(fields(1), std::tuple("b.example", "b.example", 0.0000125, 5LL << 40, 1));
  EXPECT_EQ(fields(2), std::tuple("h/1", "h", 1, 3 << 20, 0));
}

TEST(ProbedMachine, CountsAGpuThatRanksShareOnce) {
  Ranks ranks;
  for (const auto& [host, key] : {std::pair{"a", "0"}, {"a", "1"}, {"a", "0"}, {"b", "0"}}) {
    ranks.push_back({.host = host, .gpu_key = key, .gpu = GpuRates{}});
  }
  const Machine machine = written_and_read(ranks);
  for (NodeId node = 0; node < 4; ++node) {
    EXPECT_EQ(machine.node(node).gpus, node == 2 ? 0 : 1);
  }
}

TEST(ProbedMachine, EveryHostStaysOneHost) {
  const std::vector<std::pair<std::string, std::string>> written_as_read{
      {"=1+1", "=1+1"},
      {"-x", "-x"},
      {"a,\"b\";c", "a,\"b\";c"},
      {"total", "total"},
      {"node", "node"},
      {"NodeName=x", "NodeName=x"},
      {"caf\u00e9", "caf\u00e9"},
      {"", ""},
      {"none", "none."},
      {"n[1-4]", "n\\x5b1-4]"},
      {"# = NODELIST", "#\\x20=\\x20NODELIST"}};
  for (const auto& [host, expected] : written_as_read) {
    Ranks ranks = ranks_at({1, 1});
    ranks[0].host = host;
    const Machine machine = written_and_read(ranks);
    EXPECT_EQ(machine.node_count(), 2) << host;
    EXPECT_EQ(machine.node(0).host, expected);
    EXPECT_THAT(machine.node(0).name, testing::MatchesRegex("[A-Za-z_][A-Za-z0-9_-]*"));
  }
}

Roofline roofline_of(const std::vector<RankWork>& ranks) {
  return judge_roofline(ranks);
}

TEST(RooflineVerdict, IsTheNearerCeilingOfTheSlowestRank) {
  const RankWork reads{90, 100, 1, 2.5, 100, 1000};
  const RankWork multiplies{30, 1200, 3, 1, 50, 500};
  EXPECT_EQ(roofline_of({reads}).limit, Bottleneck::memory);
  const Roofline both = roofline_of({reads, multiplies});
  EXPECT_EQ(both.limit, Bottleneck::arithmetic);
  EXPECT_EQ(std::tuple(both.bytes, both.operations, both.rank, both.lag),
            std::tuple(120, 1300, 1, 1.5));
  EXPECT_EQ(std::tuple(both.memory_share, both.arithmetic_share, both.communication_share),
            std::tuple(0.2, 0.8, 0.25));
}

TEST(RooflineVerdict, IsCommunicationOnlyIfThatOutlastsTheSlowestComputing) {
  const RankWork waits{1, 1, 0.1, 1, 100, 100};
  EXPECT_EQ(roofline_of({waits, {90, 1, 1, 0.1, 100, 100}}).limit, Bottleneck::memory);
  EXPECT_EQ(roofline_of({waits, {90, 1, 1, 1.1, 100, 100}}).limit, Bottleneck::communication);
  EXPECT_EQ(roofline_of({{}, {}}).memory_share, 0);
}

}  // namespace
}  // namespace kinplace::test
