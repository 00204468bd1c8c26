#include <algorithm>
#include <cstdio>
#include <string>

#include "parmetis_peer.hpp"
#include "parts.hpp"
#include "timing.hpp"
#include "workload.hpp"
#include "zoltan_peer.hpp"

namespace benchmark {
namespace {

constexpr double tolerance = 0.03;

struct Start {
  std::string name;
  Placement placement;
  std::vector<double> costs;
  /// Whether the placement scatters the families, so that a user would always ask for a new plan.
  bool scattered = false;
};

struct Outcome {
  std::vector<double> seconds;
  Placement placement;
};

Placement planned_placement(const kinplace::Hierarchy& hierarchy) {
  Placement placement(hierarchy.entity_count());
  kinplace::collectively(MPI_COMM_WORLD, [&] {
    if (my_rank() == 0) {
      const auto machine = kinplace::Machine::uniform(rank_count());
      placement =
          make_plan(hierarchy, machine, {.objective = kinplace::Objective::traffic}).node_of;
    }
  });
  MPI_Bcast(placement.data(), hierarchy.entity_count(), MPI_INT32_T, 0, MPI_COMM_WORLD);
  return placement;
}

void take_our_turn(const Start& start, const Share& share, Outcome& outcome) {
  kinplace::Distribution cells(MPI_COMM_WORLD, share.ids, share.parent_links,
                               share.neighbour_links);
  outcome.seconds.push_back(seconds_together([&] {
    (void)cells.rebalance(share.costs, {.imbalance = tolerance, .always = start.scattered});
  }));
  outcome.placement = gather_placement(std::ssize(start.placement), cells.entities(),
                                       std::vector<int>(cells.entities().size(), my_rank()));
}

void take_peers_turn(const Start& start, const kinplace::Hierarchy& hierarchy, const Share& share,
                     Outcome& outcome) {
  const std::optional<Repartition> result =
      is_graph(hierarchy)
          ? run_parmetis(hierarchy, start.placement, rank_count(), tolerance, start.costs)
          : run_zoltan(share, {tolerance});
  if (result) {
    outcome.seconds.push_back(result->seconds);
    outcome.placement = gather_placement(std::ssize(start.placement), share.ids, result->ranks);
  }
}

void compare_from(const Start& start, const kinplace::Hierarchy& hierarchy,
                  const PlanningSetup& setup) {
  const std::vector<double>& costs = start.costs;
  const Share share = my_share(hierarchy, start.placement, costs);
  const auto print = [&](const char* name, const Outcome& outcome) {
    if (my_rank() == 0 && !outcome.seconds.empty()) {
      const Quality quality = judge(hierarchy, costs, start.placement, outcome.placement);
      std::printf("| %s | %s | %.3f | %lld | %.1f%% | %lld |\n", start.name.c_str(), name,
                  median(outcome.seconds), static_cast<long long>(quality.traffic),
                  100 * quality.imbalance, static_cast<long long>(quality.moved));
      std::fflush(stdout);
    }
  };
  Outcome ours;
  Outcome theirs;
  for (int round = 0; round < setup.rounds; ++round) {
    take_our_turn(start, share, ours);
    if (setup.with_peers) {
      take_peers_turn(start, hierarchy, share, theirs);
    }
  }
  print("none", {{0.0}, start.placement});
  print("Kinplace", ours);
  print(is_graph(hierarchy) ? "ParMETIS" : "Zoltan PHG", theirs);
}

}  // namespace

void run_rebalancing(const PlanningSetup& setup) {
  const kinplace::Hierarchy hierarchy =
      setup.file.empty() ? generate_taxonomy(setup.entities) : kinplace::read_hierarchy(setup.file);
  if (my_rank() == 0) {
    std::printf(
        "%d entities. Kinplace's time includes moving the links and rebuilding its patterns;\n"
        "the peer's is that of deciding alone.\n\n",
        hierarchy.entity_count());
    std::puts("| Start | Rebalancer | Seconds | Traffic | Imbalance | Moved |");
    std::puts("|---|---|--:|--:|--:|--:|");
  }
  const Placement planned = planned_placement(hierarchy);
  const Placement blocks = blocks_of_ids(hierarchy.entity_count());
  constexpr int hot_spots = 4;
  for (int spot = 0; spot < hot_spots && is_graph(hierarchy); ++spot) {
    const int centre = hierarchy.entity_count() / hot_spots * spot;
    compare_from({"a plan, hot near " + std::to_string(centre), planned,
                  costs_with_hot_spot(hierarchy, centre)},
                 hierarchy, setup);
  }
  if (!is_graph(hierarchy)) {
    compare_from({"a plan", planned, drifted_costs(hierarchy, planned)}, hierarchy, setup);
  }
  compare_from({"blocks of ids", blocks, drifted_costs(hierarchy, blocks), true}, hierarchy, setup);
}

}  // namespace benchmark
