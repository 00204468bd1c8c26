// Each part is collective, and prints a Markdown table on rank 0.
#pragma once

#include <string>

#include <kinplace/partition/plan.hpp>

namespace benchmark {

struct PlanningSetup {
  /// A hierarchy to read. Without one, a tree of `entities` is generated.
  std::string file{};
  int entities = 1'000'000;
  int rounds = 3;
  bool with_peers = true;
  /// These two are for planning alone.
  int nodes = 64;
  kinplace::Objective objective = kinplace::Objective::traffic;
};

void run_changes(int entities_per_rank);
void run_halos();
void run_totals();
void run_reductions();
void run_sweeps();
void run_planning(const PlanningSetup& setup);
void run_rebalancing(const PlanningSetup& setup);
/// Prints the process's peak memory after each operation, so no other part may run before it.
void run_memory(int entities_per_rank);

}  // namespace benchmark
