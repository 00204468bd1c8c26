// Plans a file on all ranks, on one, and with a peer. Every contestant is charged our reading of
// the file, since the peers are libraries with no reader of their own.
#include <cstdio>
#include <numeric>
#include <stdexcept>

#include "parmetis_peer.hpp"
#include "parts.hpp"
#include "timing.hpp"

namespace benchmark {
namespace {

struct Contest {
  const PlanningSetup& setup;
  kinplace::Hierarchy whole = kinplace::read_hierarchy(setup.file);
  kinplace::Machine machine = kinplace::Machine::uniform(setup.nodes);
  kinplace::PlanOptions options{.objective = setup.objective, .threads = 1};

  void print(const char* name, double seconds, const Placement& placement) const {
    if (my_rank() == 0) {
      const kinplace::Score score = score_plan(whole, machine, {placement}, options);
      std::printf("| %s | %.3f | %s | %s | %s |\n", name, seconds, score.splits.to_string().c_str(),
                  score.traffic.to_string().c_str(), score.balanced ? "yes" : "NO");
      std::fflush(stdout);
    }
  }

  void plan_on_one_rank() const {
    kinplace::Plan plan;
    const auto work = [&] {
      if (my_rank() == 0) {
        plan = make_plan(kinplace::read_hierarchy(setup.file, {.threads = 1}), machine, options);
      }
    };
    const double seconds =
        median_seconds({[&] { kinplace::collectively(MPI_COMM_WORLD, work); }}, setup.rounds)[0];
    print("Kinplace on one rank", seconds, plan.node_of);
  }

  /// Returns the seconds of reading.
  [[nodiscard]] double plan_on_all_ranks() const {
    std::optional<kinplace::DistributedHierarchy> blocks;
    kinplace::Plan plan;
    const std::vector<double> seconds = median_seconds(
        {[&] { blocks = kinplace::read_hierarchy(MPI_COMM_WORLD, setup.file, {.threads = 1}); },
         [&] { plan = make_plan(blocks.value(), machine, options); }},
        setup.rounds);
    std::vector<kinplace::EntityId> ids(plan.node_of.size());
    std::iota(ids.begin(), ids.end(), blocks.value().first());
    print("Kinplace", seconds[0] + seconds[1],
          gather_placement(whole.entity_count(), ids, plan.node_of));
    return seconds[0];
  }

  void plan_with_peer(double reading) const {
    const Placement blocks = blocks_of_ids(whole.entity_count());
    std::vector<double> weights(blocks.size());
    for (int entity = 0; entity < whole.entity_count(); ++entity) {
      weights[entity] = whole.weight(entity);
    }
    const Share share = my_share(whole, blocks, weights);
    std::vector<double> seconds;
    std::optional<Repartition> result;
    for (int round = 0; round < setup.rounds; ++round) {
      result = is_graph(whole)
                   ? run_parmetis(whole, blocks, setup.nodes, options.imbalance)
                   : run_zoltan(share, {options.imbalance, setup.nodes,
                                        setup.objective == kinplace::Objective::traffic});
      seconds.push_back(result ? result->seconds : 0);
    }
    if (result) {
      print(is_graph(whole) ? "ParMETIS" : "Zoltan PHG", reading + median(seconds),
            gather_placement(whole.entity_count(), share.ids, result->ranks));
    }
  }
};

}  // namespace

void run_planning(const PlanningSetup& setup) {
  if (setup.file.empty()) {
    throw std::invalid_argument("plan needs --file: a hierarchy, or a graph with no weights");
  }
  const Contest contest{setup};
  if (my_rank() == 0) {
    std::puts("| Planner | Seconds | Splits | Traffic | Balanced |\n|---|--:|--:|--:|---|");
  }
  const double reading = contest.plan_on_all_ranks();
  contest.plan_on_one_rank();
  if (setup.with_peers) {
    contest.plan_with_peer(reading);
  }
}

}  // namespace benchmark
