// Odd and bad arguments, and callers with threads and settings of their own.
#include <algorithm>
#include <array>
#include <cctype>
#include <cfenv>
#include <cmath>
#include <random>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "bindings/metis/library.hpp"

namespace kinplace::test {
namespace {

constexpr std::array our_libraries{Library::ours32, Library::ours64};

MetisCall path_of_four() {
  return {.rows = 4, .offsets = {0, 1, 3, 5, 6}, .members = {1, 0, 2, 1, 3, 2}, .parts = 2};
}

void expect_refused(const MetisCall& call, int status = METIS_ERROR_INPUT, int nulled = -1) {
  for (const Library library : our_libraries) {
    const MetisResult result = call_in(library, call, nulled);
    EXPECT_EQ(result.status, status);
    EXPECT_EQ(result.cost, MetisResult::unwritten);
    EXPECT_EQ(std::ranges::count(result.row_parts, MetisResult::unwritten),
              std::ssize(result.row_parts));
  }
}

TEST(MetisArrays, BadGraphsAreRefusedAlsoOnTheirWayToMetis) {
  std::vector<MetisCall> calls(11, path_of_four());
  calls[0].rows = -1;
  calls[1].weight_count = 0;
  calls[2].parts = -2;
  calls[3].offsets = {1, 1, 3, 5, 6};
  calls[4].offsets = {0, 3, 1, 5, 6};
  calls[5].members[2] = 4;
  calls[6].members[2] = -1;
  calls[7].members[2] = 3;
  calls[8].weights = {1, -1, 1, 1};
  calls[9].edge_weights = {1, 1, 2, 3, 1, 1};
  calls[10].targets = {0.5, NAN};
  for (const MetisCall& call : calls) {
    SCOPED_TRACE(&call - calls.data());
    expect_refused(call);
    expect_refused(call.with(METIS_OPTION_MINCONN, 1));
  }
}

TEST(MetisArrays, NullIsRefusedWhereAnArrayIsNeeded) {
  for (const int nulled : {0, 1, 2, 3, 7, 11, 12}) {
    expect_refused(path_of_four(), METIS_ERROR_INPUT, nulled);
  }
  for (const int nulled : {0, 1, 2, 3, 6, 7, 10, 11, 12}) {
    expect_refused(random_mesh(3, 0), METIS_ERROR_INPUT, nulled);
  }
}

TEST(MetisArrays, AnyOneWrongNumberGivesAPartitionOrAnError) {
  std::mt19937 random(1);
  std::set<int> statuses;
  for (int trial = 0; trial < 300; ++trial) {
    MetisCall call = trial % 2 == 0 ? random_graph(20, trial) : random_mesh(3, trial);
    call.parts = 3;
    call.options[METIS_OPTION_MINCONN] = trial % 3 == 0 ? 1 : 0;
    call.weights.assign(call.rows, 1);
    const std::array<std::int64_t, 7> values{-1, 0, 1, 5, 20, 1'000'000, INT32_MIN};
    Numbers& array = *std::array{&call.offsets, &call.members, &call.weights}[random() % 3];
    // Nothing can tell that the last offset is beyond the array's end.
    array[random() % (array.size() - 1)] = values[random() % values.size()];
    const MetisResult result = call_in(our_libraries[random() % 2], call);
    statuses.insert(result.status);
    for (const std::int64_t part : result.row_parts) {
      ASSERT_TRUE(result.status == METIS_OK ? part >= 0 && part < 3
                                            : part == MetisResult::unwritten);
    }
  }
  EXPECT_EQ(statuses, (std::set<int>{METIS_OK, METIS_ERROR_INPUT}));
}

TEST(MetisArrays, LoopsAreNeverCutAndParallelEdgesAdd) {
  const MetisCall call{.rows = 4,
                       .offsets = {0, 2, 5, 9, 10},
                       .members = {0, 1, 0, 2, 2, 1, 2, 1, 3, 2},
                       .parts = 2};
  const MetisResult result = call_in(Library::ours32, call);
  EXPECT_EQ(result.cost, 2);
  EXPECT_EQ(result.row_parts[0], result.row_parts[1]);
}

TEST(MetisArrays, ACostThatTheIndexCannotHoldIsAnError) {
  MetisCall call = path_of_four();
  call.parts = 4;
  call.edge_weights.assign(6, INT32_MAX);
  EXPECT_EQ(call_in(Library::ours32, call).status, METIS_ERROR);
  call.edge_weights.assign(6, std::int64_t{1} << 40);
  EXPECT_EQ(call_in(Library::ours64, call).cost, std::int64_t{3} << 40);
}

TEST(MetisExtremes, OnePartTakesAll) {
  MetisCall call = path_of_four();
  call.parts = 1;
  EXPECT_EQ(call_in(Library::ours32, call), (MetisResult{METIS_OK, 0, {0, 0, 0, 0}, {}}));
}

TEST(MetisExtremes, WithMorePartsThanVerticesEachIsAlone) {
  for (MetisCall call : {path_of_four(), random_mesh(2, 0)}) {
    call.parts = INT32_MAX - 1;
    const Numbers parts = call_in(Library::ours32, call.with(METIS_OPTION_MINCONN, 1)).row_parts;
    EXPECT_EQ(std::ssize(std::set(parts.begin(), parts.end())), call.rows);
    EXPECT_GE(std::ranges::min(parts), 0);
  }
}

TEST(MetisExtremes, GraphsAndMeshesMayBeEmpty) {
  EXPECT_EQ(call_in(Library::ours32, {}), (MetisResult{METIS_OK, 0, {}, {}}));
  const MetisResult unused = call_in(Library::ours32, {.name = "METIS_PartMeshDual", .nodes = 2});
  EXPECT_EQ(unused, (MetisResult{METIS_OK, 0, {}, {0, 0}}));
  const MetisCall edgeless{.rows = 12, .offsets = Numbers(13, 0), .parts = 4};
  EXPECT_EQ(imbalance_of(edgeless, call_in(Library::ours32, edgeless).row_parts), 1);
  expect_refused(edgeless.with(METIS_OPTION_CONTIG, 1), METIS_ERROR);
}

TEST(MetisExtremes, VerticesAreCountedIfNoneHasWeight) {
  MetisCall call = random_graph(200, 0);
  const MetisResult expected = call_in(Library::ours32, call);
  call.weights.assign(200, 0);
  EXPECT_EQ(call_in(Library::ours32, call), expected);
}

TEST(MetisCallers, FortranNamesAreTheSameFunctions) {
  for (const std::string name :
       {"METIS_PartGraphKway", "METIS_PartGraphRecursive", "METIS_PartMeshDual",
        "METIS_PartMeshNodal", "METIS_SetDefaultOptions"}) {
    std::string upper = name;
    std::string lower = name;
    std::ranges::transform(name, upper.begin(), [](char letter) { return std::toupper(letter); });
    std::ranges::transform(name, lower.begin(), [](char letter) { return std::tolower(letter); });
    for (const std::string& spelling : {upper, lower, lower + "_", lower + "__"}) {
      ASSERT_NE(find_function(Library::ours64, spelling), nullptr);
      EXPECT_EQ(find_function(Library::ours64, spelling), find_function(Library::ours64, name));
    }
  }
}

TEST(MetisCallers, ThreadsGetWhatEachWouldAlone) {
  std::vector<MetisCall> calls;
  std::vector<MetisResult> expected;
  for (int seed = 0; seed < 6; ++seed) {
    calls.push_back(random_graph(1000, seed).with(METIS_OPTION_MINCONN, seed % 2));
    expected.push_back(call_in(Library::ours32, calls.back()));
  }
  std::vector<std::jthread> threads;
  threads.reserve(calls.size());
  for (std::size_t at = 0; at < calls.size(); ++at) {
    threads.emplace_back([&, at] {
      for (int round = 0; round < 4; ++round) {
        EXPECT_EQ(call_in(Library::ours32, calls[at]), expected[at]);
      }
    });
  }
}

TEST(MetisCallers, TheirFloatingPointSettingsNeitherMatterNorChange) {
  const MetisCall call = random_graph(1000, 0);
  const MetisResult expected = call_in(Library::ours32, call);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  const MetisResult result = call_in(Library::ours32, call);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(result, expected);
}

}  // namespace
}  // namespace kinplace::test
