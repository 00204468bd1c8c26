// Each option has the effect that it has in METIS, which runs beside our libraries.
#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

#include "bindings/metis/library.hpp"

namespace kinplace::test {
namespace {

constexpr unsigned seeds = 3;
constexpr double roundoff = 1e-9;

Numbers random_numbers(std::int64_t count, int least, int most, unsigned seed) {
  std::mt19937 random(seed);
  Numbers numbers(count);
  std::ranges::generate(numbers, [&] { return least + random() % (most - least + 1); });
  return numbers;
}

MetisCall sample(unsigned seed) {
  return random_graph(1203, seed).with(METIS_OPTION_SEED, seed);
}

MetisCall recursive(MetisCall call) {
  call.name = "METIS_PartGraphRecursive";
  return call;
}

MetisResult planned(const MetisCall& call) {
  MetisResult result = call_in(Library::ours32, call);
  EXPECT_EQ(result.status, METIS_OK);
  return result;
}

/// Checks the balance and the cost that is returned on each seed's graph, and that the sum of the
/// costs is below METIS's. Returns the greatest imbalance.
template <class Change>
double expect_better_than_metis(double tolerance, const Change& change) {
  std::int64_t our_sum = 0;
  std::int64_t their_sum = 0;
  double worst = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    MetisCall call = sample(seed);
    change(call, seed);
    const auto cost_of = call.options.contains(METIS_OPTION_OBJTYPE) ? volume_of : cut_of;
    const MetisResult ours = planned(call);
    const MetisResult theirs = call_in(Library::metis, call);
    EXPECT_EQ(theirs.cost, cost_of(call, theirs.row_parts));
    EXPECT_EQ(ours.cost, cost_of(call, ours.row_parts));
    for (int which = 0; which < call.weight_count; ++which) {
      worst = std::max(worst, imbalance_of(call, ours.row_parts, which));
    }
    our_sum += ours.cost;
    their_sum += theirs.cost;
  }
  EXPECT_LE(worst, tolerance + roundoff);
  EXPECT_LT(our_sum, their_sum);
  return worst;
}

TEST(MetisOptions, KWayAllowsThreePercent) {
  EXPECT_GT(expect_better_than_metis(1.03, [](MetisCall&, unsigned) {}), 1.01);
}

TEST(MetisOptions, RecursiveAllowsAThousandthForOneWeightAndAHundredthForSeveral) {
  expect_better_than_metis(1.001, [](MetisCall& call, unsigned seed) {
    call = recursive(call);
    call.parts = 3;
    call.weights = random_numbers(call.rows, 2, 4, seed);
  });
  const double worst = expect_better_than_metis(1.01, [](MetisCall& call, unsigned seed) {
    call = recursive(call);
    call.weight_count = 2;
    call.weights = random_numbers(2 * call.rows, 0, 5, seed);
  });
  EXPECT_GT(worst, 1.002);
}

TEST(MetisOptions, ManyPartsWithNoRoomAtAllStillCutLess) {
  expect_better_than_metis(1, [](MetisCall& call, unsigned seed) {
    call = recursive(random_graph(2560, seed));
    call.parts = 32;
  });
}

TEST(MetisOptions, UfactorAndUbvecSetTheTolerance) {
  const auto by_option = [](MetisCall& call, unsigned) {
    call.options[METIS_OPTION_UFACTOR] = 200;
  };
  EXPECT_GT(expect_better_than_metis(1.2, by_option), 1.1);
  const auto by_both = [](MetisCall& call, unsigned) {
    call.options[METIS_OPTION_UFACTOR] = 200;
    call.tolerances = {1.0625};
  };
  EXPECT_GT(expect_better_than_metis(1.0625, by_both), 1.03);
}

TEST(MetisOptions, UbvecAllowsAsMuchAsTheSameUfactor) {
  MetisCall call = random_graph(320, 1);
  call.parts = 16;  // the share is 20, so the limit is 21
  const MetisResult by_option = planned(call.with(METIS_OPTION_UFACTOR, 50));
  call.tolerances = {static_cast<real_t>(1.05)};
  EXPECT_EQ(planned(call), by_option);
}

TEST(MetisOptions, ToleranceCountsFromTheShareAndNotFromItsCeiling) {
  MetisCall call = random_graph(305, 1).with(METIS_OPTION_UFACTOR, 100);
  call.parts = 16;  // the share is 19.06, so the limit is 20 and not 22
  EXPECT_LE(imbalance_of(call, planned(call).row_parts), 1.1);
}

TEST(MetisOptions, TargetsSetTheShares) {
  for (const int weight_count : {1, 2}) {
    expect_better_than_metis(1.03, [&](MetisCall& call, unsigned seed) {
      call.parts = 5;
      call.weight_count = weight_count;
      call.weights = random_numbers(weight_count * call.rows, 0, 3, seed);
      for (const double target : {0.05, 0.4, 0.15, 0.3, 0.1}) {
        call.targets.insert(call.targets.end(), weight_count, static_cast<real_t>(target));
      }
    });
  }
}

TEST(MetisOptions, EdgeWeightsCountInTheCut) {
  expect_better_than_metis(1.03, [](MetisCall& call, unsigned) {
    for (std::int64_t vertex = 0; vertex < call.rows; ++vertex) {
      for (std::int64_t at = call.offsets[vertex]; at < call.offsets[vertex + 1]; ++at) {
        call.edge_weights.push_back((vertex + call.members[at]) % 3 == 0 ? 50 : 1);
      }
    }
  });
}

TEST(MetisOptions, SizesCountInTheVolume) {
  expect_better_than_metis(1.03, [](MetisCall& call, unsigned seed) {
    call.options[METIS_OPTION_OBJTYPE] = METIS_OBJTYPE_VOL;
    call.sizes = random_numbers(call.rows, 0, 1, seed);
    std::ranges::for_each(call.sizes, [](std::int64_t& size) { size = 1 + 30 * size; });
  });
}

TEST(MetisOptions, ContiguousPartsAreInOnePiece) {
  std::int64_t pieces_otherwise = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    MetisCall call = sample(seed);
    call.parts = 40;
    pieces_otherwise += pieces_of(call, planned(call).row_parts);
    call.options[METIS_OPTION_CONTIG] = 1;
    EXPECT_EQ(pieces_of(call, planned(call).row_parts), 40);
  }
  EXPECT_GT(pieces_otherwise, 40 * seeds);
}

TEST(MetisOptions, ASeedRepeatsItsPartitionInBothWidths) {
  const MetisCall call = sample(1);
  EXPECT_EQ(planned(call), call_in(Library::ours64, call));
  EXPECT_NE(planned(call), planned(call.with(METIS_OPTION_SEED, 2)));
}

TEST(MetisOptions, MoreCutsFindABetterOne) {
  std::int64_t gain = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const MetisCall call = sample(seed);
    const std::int64_t saved = planned(call).cost - planned(call.with(METIS_OPTION_NCUTS, 4)).cost;
    EXPECT_GE(saved, 0);
    gain += saved;
  }
  EXPECT_GT(gain, 0);
}

TEST(MetisOptions, NumberingFromOneShiftsEveryIndex) {
  const auto shift = [](Numbers& numbers) {
    std::ranges::for_each(numbers, [](std::int64_t& number) { ++number; });
  };
  for (const MetisCall& call :
       {sample(0), sample(0).with(METIS_OPTION_MINCONN, 1), random_mesh(12, 0)}) {
    for (const Library library : {Library::metis, Library::ours32, Library::ours64}) {
      MetisResult expected = call_in(library, call);
      MetisCall shifted = call.with(METIS_OPTION_NUMBERING, 1);
      std::ranges::for_each(
          std::array{&expected.row_parts, &expected.node_parts, &shifted.offsets, &shifted.members},
          [&](Numbers* numbers) { shift(*numbers); });
      EXPECT_EQ(call_in(library, shifted), expected);
    }
  }
}

TEST(MetisOptions, DefaultsThatAreSpelledOutChangeNothing) {
  const MetisCall call = sample(0);
  MetisCall spelled = call;
  spelled.options.insert({{METIS_OPTION_OBJTYPE, METIS_OBJTYPE_CUT},
                          {METIS_OPTION_CTYPE, METIS_CTYPE_SHEM},
                          {METIS_OPTION_IPTYPE, METIS_IPTYPE_METISRB},
                          {METIS_OPTION_RTYPE, METIS_RTYPE_GREEDY},
                          {METIS_OPTION_NITER, 10},
                          {METIS_OPTION_NCUTS, 1},
                          {METIS_OPTION_UFACTOR, 30},
                          {METIS_OPTION_MINCONN, 0},
                          {METIS_OPTION_DBGLVL, 0},
                          {METIS_OPTION_NSEPS, 3}});
  spelled.targets.assign(8, 0.125);
  for (const Library library : {Library::metis, Library::ours32}) {
    EXPECT_EQ(call_in(library, spelled), call_in(library, call));
  }
}

TEST(MetisOptions, WhatThePlannerCannotDoGetsTheAnswerOfMetis) {
  MetisCall two = sample(0);
  two.parts = 2;
  two.weight_count = 2;
  two.weights = random_numbers(2 * two.rows, 1, 9, 0);
  std::vector<MetisCall> calls(3, two);
  calls[0].tolerances = {1.02F, 1.5F};
  calls[1].targets = {0.25, 0.5, 0.75, 0.5};
  calls[2].weight_count = 33;
  calls[2].weights = random_numbers(33 * two.rows, 1, 9, 0);
  const MetisCall one = sample(0);
  calls.insert(calls.end(),
               {one.with(METIS_OPTION_MINCONN, 1), one.with(METIS_OPTION_CTYPE, METIS_CTYPE_RM),
                one.with(METIS_OPTION_NITER, 1), one.with(METIS_OPTION_NO2HOP, 1),
                one.with(METIS_OPTION_DBGLVL, METIS_DBG_TIME),
                one.with(METIS_OPTION_OBJTYPE, METIS_OBJTYPE_VOL).with(METIS_OPTION_CONTIG, 1),
                recursive(one).with(METIS_OPTION_IPTYPE, METIS_IPTYPE_RANDOM)});
  for (const MetisCall& call : calls) {
    const MetisResult theirs = call_in(Library::metis, call);
    EXPECT_EQ(planned(call), theirs);
    EXPECT_EQ(call_in(Library::ours64, call), theirs);
  }
}

TEST(MetisOptions, ValuesThatMetisRefusesAreRefused) {
  MetisCall good = random_graph(60, 0);
  good.parts = 2;
  std::vector<MetisCall> calls(5, good);
  calls[0].targets = {0.5F, 0.6F};
  calls[1].targets = {1, 0};
  calls[2].targets = {1.5, -0.5};
  calls[3].tolerances = {0.9F};
  calls[4].parts = 0;
  for (const auto& [option, value] : {std::pair<int, int>{METIS_OPTION_OBJTYPE, METIS_OBJTYPE_NODE},
                                      {METIS_OPTION_CTYPE, 7},
                                      {METIS_OPTION_NCUTS, 0},
                                      {METIS_OPTION_NITER, 0},
                                      {METIS_OPTION_UFACTOR, 0},
                                      {METIS_OPTION_CONTIG, 2},
                                      {METIS_OPTION_MINCONN, 2},
                                      {METIS_OPTION_NUMBERING, 2}}) {
    calls.push_back(good.with(option, value));
  }
  calls.push_back(recursive(good).with(METIS_OPTION_OBJTYPE, METIS_OBJTYPE_VOL));
  for (const MetisCall& call : calls) {
    SCOPED_TRACE(&call - calls.data());
    EXPECT_EQ(call_in(Library::metis, call).status, METIS_ERROR_INPUT);
    EXPECT_EQ(call_in(Library::ours32, call).status, METIS_ERROR_INPUT);
  }
}

/// Checks that each element has the part of one of its nodes, or the reverse, and returns the size
/// of the largest part on that side.
std::int64_t largest_follower(const MetisCall& mesh, const MetisResult& result) {
  const bool is_dual = mesh.name == "METIS_PartMeshDual";
  const Numbers& parts = is_dual ? result.node_parts : result.row_parts;
  std::vector<bool> follows(parts.size(), false);
  for (std::int64_t element = 0; element < mesh.rows; ++element) {
    for (std::int64_t at = mesh.offsets[element]; at < mesh.offsets[element + 1]; ++at) {
      if (result.row_parts[element] == result.node_parts[mesh.members[at]]) {
        follows[is_dual ? mesh.members[at] : element] = true;
      }
    }
  }
  EXPECT_EQ(std::ranges::count(follows, false), 0);
  Numbers sizes(mesh.parts, 0);
  std::ranges::for_each(parts, [&](std::int64_t part) { ++sizes.at(part); });
  return std::ranges::max(sizes);
}

TEST(MetisMeshes, AreCutAlongTheGraphsThatMetisMakes) {
  std::int64_t our_sum = 0;
  std::int64_t their_sum = 0;
  double unevenness = 0;
  for (const int common : {0, 1, 2, 3}) {
    MetisCall mesh = random_mesh(30, common);
    mesh.name = common == 0 ? "METIS_PartMeshNodal" : mesh.name;
    mesh.common = common;
    mesh.weights = random_numbers(common == 0 ? mesh.nodes : mesh.rows, 4, 6, 0);
    for (const int type : {METIS_PTYPE_KWAY, METIS_PTYPE_RB}) {
      mesh.options[METIS_OPTION_PTYPE] = type;
      mesh.parts = type == METIS_PTYPE_KWAY ? 8 : 4;
      const MetisCall graph = graph_of(mesh);
      const MetisResult ours = planned(mesh);
      const MetisResult theirs = call_in(Library::metis, mesh);
      const Numbers& parts = common == 0 ? ours.node_parts : ours.row_parts;
      EXPECT_EQ(ours.cost, cut_of(graph, parts));
      EXPECT_LE(imbalance_of(graph, parts), (type == METIS_PTYPE_KWAY ? 1.03 : 1.001) + roundoff);
      unevenness +=
          static_cast<double>(largest_follower(mesh, ours)) / largest_follower(mesh, theirs) / 8;
      our_sum += ours.cost;
      their_sum += theirs.cost;
    }
  }
  EXPECT_LT(our_sum, their_sum);
  EXPECT_LT(unevenness, 1.02);
}

TEST(MetisMeshes, TakeSizesAndTargets) {
  MetisCall mesh = random_mesh(20, 0).with(METIS_OPTION_OBJTYPE, METIS_OBJTYPE_VOL);
  mesh.parts = 3;
  mesh.sizes = random_numbers(mesh.rows, 1, 9, 0);
  mesh.targets = {0.125, 0.625, 0.25};
  const MetisResult ours = call_in(Library::ours64, mesh);
  EXPECT_EQ(ours.cost, volume_of(graph_of(mesh), ours.row_parts));
  EXPECT_LE(imbalance_of(mesh, ours.row_parts), 1.03 + roundoff);
}

}  // namespace
}  // namespace kinplace::test
