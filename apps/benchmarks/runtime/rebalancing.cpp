#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "parts.hpp"
#include "timing.hpp"
#include "workload.hpp"
#include "zoltan_peer.hpp"

namespace benchmark {
namespace {

constexpr double tolerance = 0.03;

struct Start {
  const char* name;
  Placement placement;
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

Placement blocks_of_ids(std::int64_t entities) {
  Placement placement(entities);
  for (std::int64_t entity = 0; entity < entities; ++entity) {
    placement[entity] = static_cast<kinplace::NodeId>(entity * rank_count() / entities);
  }
  return placement;
}

/// Collective. Assembles the whole placement from each rank's `ids` and their new `ranks`.
Placement gather_placement(int entities, std::span<const kinplace::EntityId> ids,
                           std::span<const int> ranks) {
  Placement placement(entities, -1);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    placement[ids[i]] = ranks[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, placement.data(), entities, MPI_INT32_T, MPI_MAX, MPI_COMM_WORLD);
  if (std::ranges::count(placement, -1) > 0) {
    throw std::runtime_error("rebalancing lost an entity");
  }
  return placement;
}

void take_our_turn(const Start& start, const Share& share, Outcome& outcome) {
  kinplace::Distribution cells(MPI_COMM_WORLD, share.ids, share.parent_links);
  outcome.seconds.push_back(seconds_together([&] {
    (void)cells.rebalance(share.costs, {.imbalance = tolerance, .always = start.scattered});
  }));
  outcome.placement = gather_placement(std::ssize(start.placement), cells.entities(),
                                       std::vector<int>(cells.entities().size(), my_rank()));
}

void take_zoltans_turn(const Start& start, const Share& share, Outcome& outcome) {
  const Repartition result = repartition_with_zoltan(share, tolerance);
  outcome.seconds.push_back(result.seconds);
  outcome.placement = gather_placement(std::ssize(start.placement), share.ids, result.ranks);
}

void compare_from(const Start& start, const kinplace::Hierarchy& hierarchy,
                  const RebalancingSetup& setup) {
  const std::vector<double> costs = drifted_costs(hierarchy, start.placement);
  const Share share = my_share(hierarchy, start.placement, costs);
  const auto print = [&](const char* name, const Outcome& outcome) {
    if (my_rank() == 0 && !outcome.seconds.empty()) {
      const Quality quality = judge(hierarchy, costs, start.placement, outcome.placement);
      std::printf("| %s | %s | %.3f | %lld | %.1f%% | %lld |\n", start.name, name,
                  median(outcome.seconds), static_cast<long long>(quality.traffic),
                  100 * quality.imbalance, static_cast<long long>(quality.moved));
      std::fflush(stdout);
    }
  };
  Outcome ours;
  Outcome theirs;
  for (int round = 0; round < setup.rounds; ++round) {
    take_our_turn(start, share, ours);
    if (setup.with_zoltan) {
      take_zoltans_turn(start, share, theirs);
    }
  }
  print("none", {{0.0}, start.placement});
  print("Kinplace", ours);
  print("Zoltan PHG", theirs);
}

}  // namespace

void run_rebalancing(const RebalancingSetup& setup) {
  const kinplace::Hierarchy hierarchy =
      setup.file.empty() ? generate_taxonomy(setup.entities) : kinplace::read_hierarchy(setup.file);
  if (my_rank() == 0) {
    std::printf(
        "%d entities. Kinplace's time includes moving the links and rebuilding its patterns;\n"
        "Zoltan's is that of deciding alone.\n\n",
        hierarchy.entity_count());
    std::puts("| Start | Rebalancer | Seconds | Traffic | Imbalance | Moved |");
    std::puts("|---|---|--:|--:|--:|--:|");
  }
  compare_from({"a plan", planned_placement(hierarchy)}, hierarchy, setup);
  compare_from({"blocks of ids", blocks_of_ids(hierarchy.entity_count()), true}, hierarchy, setup);
}

}  // namespace benchmark
